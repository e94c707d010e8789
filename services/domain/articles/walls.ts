import { declaredText } from "../html/declared.ts";
import type { Body } from "./body/body.ts";
import { breaksOff, totalSize } from "./body/clutter.ts";
import { linesOf } from "./body/lines.ts";
import { isHidden } from "./body/roles.ts";
import type { Box, Survey } from "./body/survey.ts";
import type { Declarations } from "./details/declarations.ts";

const phrases = (list: string) => new RegExp(list.trim().replace(/\s*\n\s*/g, "|"), "i");

const LONGEST_NOTICE = 5000;
const CONSENT_TOPIC = phrases(`
  cookie|consent|tracking|traceurs|personali[sz]|privacy|partner|partenaires|socios|datenschutz|einwillig|zustimm
  accept|aceit|acept|accett|akzept|toestemming|ciasteczk|kakor|куки|クッキー|werbung|werbetreib|تعريف الارتباط|쿠키`);
/** The site speaking of itself, which a report on the subject does not. */
const CONSENT_PLEA = phrases(String.raw`
  \b(?:we|wir|nous|wij|noi|vi|nosotros|nós)\b[^.!?]{0,80}(?:cookie|tracking|traceurs|kakor)
  (?:site|website|webseite|sitio|sito)(?: web)? (?:uses|verwendet|nutzt|utili[sz]z?[ae]|usa|gebruikt) [^.!?]{0,20}cookie
  (?:utilizamos|usamos|utilizziamo|usiamo|używamy|используем)[^.!?]{0,40}(?:cookie|куки)
  (?:we|wir|nous|wij|noi|nosotros) (?:and|und|et|en|e|y) (?:our|unsere|nos|onze|i nostri|nuestros) (?:\d+ )?(?:part|soci)
  mit werbung (?:und tracking|(?:weiter)?lesen)|(?:accept|allow) (?:all )?cookies to|Cookieを使用|使用 ?cookie
  (?:نستخدم|يستخدم)[^.!?]{0,40}تعريف الارتباط|쿠키를 사용`);

/** Whether the text that was found is a request to agree to cookies. A banner beside an article is never that text. */
export function isConsentNotice({ lines }: Body, declared: Declarations): boolean {
  const size = totalSize(lines);
  if (size > LONGEST_NOTICE || !lines.some(({ text }) => CONSENT_PLEA.test(text))) return false;
  const isItsSubject = CONSENT_TOPIC.test(declared.property("headline") ?? "");
  // The purposes that such a notice lists may be about anything.
  const said = lines.filter(({ block: { element }, text }) => element.name !== "li" || CONSENT_TOPIC.test(text));
  return !isItsSubject && totalSize(said.filter(({ text }) => CONSENT_TOPIC.test(text))) > 0.6 * totalSize(said);
}

/** The longest text that is taken for a stub, by the evidence. Many sites that charge send the whole text anyway. */
const LONGEST_STUB = { declared: 400, prompted: 1000, both: 2000 };
/** How many elements after the text a prompt may stand. */
const PROMPT_WITHIN = 60;
const PROMPT = phrases(String.raw`
  (?:subscribe|subscription|(?:sign|log) ?(?:in|up)|register|account|upgrade)[^.!?]{0,40} to (?:continue|keep) reading
  (?:subscribe|(?:sign|log) ?in|register)(?: now| today)? to (?:read|unlock|access) (?:th(?:e (?:full|rest|whole)|is))
  to (?:continue|keep) reading[^.!?]{0,40}(?:subscri|(?:sign|log) ?(?:in|up)|register)|keep reading with a
  (?:article|story|post|content) is (?:only |available |exclusive(?:ly)? |reserved )*(?:for|to) (?:our |paid |paying |premium )*(?:subscribers|members)
  weiterlesen mit|(?:jetzt|sofort) weiterlesen|um (?:weiterzulesen|diesen artikel[^.!?]{0,30} lesen)|(?:nur|exklusiv) für abonnent
  réservée? (?:aux|à nos) abonné|il vous reste [\d.,]+ ?% |abonnez-vous pour (?:lire|continuer)|pour lire la suite
  (?:para seguir|para continuar|sigue) (?:leyendo|lendo|a ler)|exclusiv[oa] para (?:suscriptores|assinantes)
  riservat[oa] (?:agli|ai nostri) abbonati|(?:per|e) continua(?:re)? a leggere|(?:alleen|exclusief) voor abonnees|om verder te lezen
  (?:tylko|wyłącznie) dla (?:prenumerator|subskrybent)|(?:för|for) (?:prenumeranter|abonnenter)|только (?:для )?подписчик
  有料会員(?:限定|記事)|会員限定(?:記事|です)|この記事は有料|订阅后继续阅读|付费后?阅读|للمشتركين فقط|حصري للمشتركين|unlock this (?:story|article)`);
/** What pages in any language call the box that stands in place of the rest. */
const GATE = /(?<!(?:no|non|has)[-_])(?:pay|reg)wall/i;
const LONGEST_GATE = 400;

export const chargesFor = (declared: Declarations): boolean =>
  declared.values("isAccessibleForFree").some((free) => free === false || /false$/i.test(declaredText(free) ?? "")) ||
  declared.meta("article:content_tier") === "locked";

/** Whether the text that was found is only the free start of an article. */
export function isPaywallStub(body: Body, declared: Declarations, boxes: Survey): boolean {
  const size = totalSize(body.lines);
  if (size > LONGEST_STUB.both) return false;
  const charges = chargesFor(declared);
  if (charges && (size <= LONGEST_STUB.declared || breaksOff(body.lines.at(-1)?.text ?? ""))) return true;
  return (charges || size <= LONGEST_STUB.prompted) && hasPrompt(body, boxes);
}

function hasPrompt({ element }: Body, boxes: Survey): boolean {
  const isAway = ({ element: other }: Box) =>
    other.last < element.index ||
    other.index > element.last + PROMPT_WITHIN ||
    (isHidden(other) && !other.contains(element));
  let isGated = false;
  const lines = linesOf(boxes[0] as Box, boxes, (box) => {
    if (isAway(box)) return true;
    isGated ||= isGate(box) && !box.element.contains(element);
    return false;
  });
  return isGated || lines.some(({ text }) => PROMPT.test(text));
}

/** Sites that send the whole text give its paragraphs the same name, but those are running text. */
const isGate = ({ element, size, linked, prose }: Box) =>
  size < LONGEST_GATE && linked > 0 && prose < size / 2 && GATE.test(element.rawAttribute("class"));
