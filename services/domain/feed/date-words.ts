/** Month names as they appear in dates, in lower case and without accents. */
const MONTH_NAMES = [
  "january januar janner janvier enero gennaio janeiro januari января январь ocak stycznia",
  "february februar fevrier febrero febbraio fevereiro februari февраля февраль subat lutego",
  "march marz maerz mrz mars marzo marco maart mrt marts марта mart marca",
  "april avril abril aprile апреля апрель nisan kwietnia",
  "may mai mayo maggio maio mei maj мая маи mayıs maja",
  "june juni juin junio giugno junho июня июнь haziran czerwca",
  "july juli juillet julio luglio julho июля июль temmuz lipca",
  "august aout agosto augustus augusti августа agustos sierpnia",
  "september septembre septiembre settembre setembro сентября сентябрь eylul wrzesnia",
  "october oktober octobre octubre ottobre outubro октября октябрь ekim pazdziernika",
  "november novembre noviembre novembro ноября ноябрь kasım listopada",
  "december dezember decembre diciembre dicembre dezembro desember декабря декабрь aralık grudnia",
];

/** Each name, and each abbreviation of three letters or more that fits only one month. */
export const MONTHS = new Map<string, number | null>();
for (const [index, names] of MONTH_NAMES.entries()) {
  for (const name of names.split(" ")) {
    for (let length = 3; length <= name.length; length++) {
      const start = name.slice(0, length);
      MONTHS.set(start, MONTHS.has(start) && MONTHS.get(start) !== index + 1 ? null : index + 1);
    }
  }
}

/**
 * Hours from UTC. The American names are those of RFC 822; other names that several places share (IST, AST, GST) are
 * left out, so that a date with one is unreadable and not wrong.
 */
const ZONE_NAMES: [hours: number, names: string][] = [
  [0, "z ut utc gmt wet"],
  [1, "cet met mez bst west wat"],
  [2, "cest mest mesz cedt eet sast cat"],
  [3, "eest msk eat trt idt"],
  [4, "msd"],
  [5, "pkt"],
  [7, "ict wib"],
  [8, "hkt sgt awst pht myt"],
  [9, "jst kst"],
  [9.5, "acst"],
  [10, "aest"],
  [10.5, "acdt"],
  [11, "aedt"],
  [12, "nzst"],
  [13, "nzdt"],
  [-2.5, "ndt"],
  [-3, "adt brt art"],
  [-3.5, "nst"],
  [-4, "edt"],
  [-5, "est cdt"],
  [-6, "cst mdt"],
  [-7, "mst pdt"],
  [-8, "pst akdt"],
  [-9, "akst"],
  [-10, "hst"],
];

export const ZONE_MINUTES = new Map(
  ZONE_NAMES.flatMap(([hours, names]) => names.split(" ").map((name) => [name, hours * 60] as const)),
);
