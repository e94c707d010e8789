import { z } from "zod";

const SLACK_PERSON = /^@[UW][A-Z0-9]{6,20}$/;
const SLACK_GROUP = /^@S[A-Z0-9]{6,20}$/;
const DISCORD_PERSON = /^@\d{15,20}$/;
const DISCORD_ROLE = /^@&\d{15,20}$/;
const CROWD = /^@(here|everyone)$/;

export const MOST_MENTIONS = 20;

/** Takes an id bare, after an @, or in the brackets in which either service copies it. */
function standardForm(typed: string): string {
  const id = typed.replace(/^<(.*?)(\|.*)?>$/, "$1").replace(/^(!subteam\^|@!|[@!])/, "");
  return id === "channel" ? "@everyone" : `@${id}`;
}

/** Someone whom a rule's messages ring. The form of an id shows which service it belongs to. */
export const mention = z
  .string()
  .trim()
  .max(100)
  .overwrite(standardForm)
  .refine(
    // A name in capitals, such as @SECURITY, would otherwise pass for an id, and ring nobody.
    (given) =>
      CROWD.test(given) ||
      (/\d/.test(given) && [SLACK_PERSON, SLACK_GROUP, DISCORD_PERSON, DISCORD_ROLE].some((form) => form.test(given))),
    "must be @here, @everyone or an id, not a name: in Slack a member's @U… or a group's @S…, and in Discord a user's @NUMBER or a role's @&NUMBER",
  );

export function slackMentions(mentions: string[]): string {
  const marked = mentions.flatMap((one) => {
    if (CROWD.test(one)) return one === "@here" ? "<!here>" : "<!channel>";
    if (SLACK_GROUP.test(one)) return `<!subteam^${one.slice(1)}>`;
    return SLACK_PERSON.test(one) ? `<${one}>` : [];
  });
  return marked.join(" ");
}

/** Discord rings only for `content`, so that holds the mentions and nothing else. */
export function discordMentions(mentions: string[]) {
  const [crowds = [], users = [], roles = []] = [CROWD, DISCORD_PERSON, DISCORD_ROLE].map((form) =>
    mentions.filter((one) => form.test(one)),
  );
  const ids = (some: string[]) => (some.length > 0 ? some.map((one) => one.replace(/\D/g, "")) : undefined);
  return {
    content: [...crowds, ...[...roles, ...users].map((one) => `<${one}>`)].join(" ") || undefined,
    allowed_mentions: { parse: crowds.length > 0 ? ["everyone"] : [], users: ids(users), roles: ids(roles) },
  };
}
