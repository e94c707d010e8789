import { expect, test } from "vitest";
import { parseDate, parseFeedDate } from "../../../../services/domain/feed/dates.ts";
import { rssItem } from "./documents.ts";

test.each([
  "Tue, 15 Jul 2025 07:30:00 GMT",
  "Tue, 15 Jul 2025 09:30:00 MEST",
  "Tue, 15 Jul 2025 09:30:00 CEST",
  "Tuesday, 15 July 2025 03:30:00 EDT",
  "Tue,15 Jul 25 7:30 UT",
  "15 Jul 2025 07:30 +0000",
  "15-Jul-2025 13:00:00 +05:30",
  "Tue, 15 Jul 2025 13:00:00 +530",
  "Tue, 15 Jul 2025 15:30:00 GMT+8",
  "Tue, 15 Jul 2025 09:30:00 +0200 (CEST)",
  "Tue Jul 15 2025 09:30:00 GMT+0200 (Central European Summer Time)",
  "Tue Jul 15 07:30:00 2025",
  "Tue Jul 15 09:30:00 +0200 2025",
  "July 15th, 2025 at 7:30 a.m.",
  "Jul 14, 2025 11:30 PM -0800",
  "Tue, 15 Jul 2025 12:30:00 AM PDT",
  "Tue, 07/15/2025 - 07:30",
  "15/07/2025 07:30",
  "15.07.2025 07:30 Uhr",
  "mar, 15 lug 2025 09:30:00 +0200",
  "mar., 15 juil. 2025 09:30:00 +0200",
  "martes, 15 de julio de 2025 07:30",
  "Вт, 15 июл 2025 10:30:00 +0300",
  "2025年7月15日 07:30",
  "2025-07-15T07:30:00.999Z",
  "2025-07-15t07:30z",
  "2025-07-15T09:30:00+02",
  "2025-07-15T02:30:00-0500",
  "2025-07-15T09:30:00+02:00[Europe/Paris]",
  "2025-07-15 07:30:00 +0000 UTC",
  "2025/7/15 7:30:00",
  "20250715T073000Z",
  "1752564600",
  "Tue, 15 Jul 2025 09:30:00 (CEST)",
  "Tue, 15 Jul 2025 09:30:00 Europe/Berlin",
  "2025-07-15T09:30:00[Europe/Paris]",
  "Tue, 15 Jul 2025 03:30:00 ET",
  "Tue, 15 Jul 2025 00:30:00 Pacific Daylight Time",
  "Tue, 15 Jul 2025 09.30.00 +0200",
  "Tue, 15 Jul 2025 07:30:00:000 GMT",
  "07:30, 15 July 2025 (UTC)",
  "15 Jul 2025 1pm +05:30",
  "2025年7月15日 07時30分",
  "2025年7月15日 下午3:30 +0800",
])("%s is read", (written) => {
  expect(parseFeedDate(written)).toBe("2025-07-15T07:30:00Z");
});

test.each([
  ["2025-07-15", "2025-07-15T00:00:00Z"],
  ["2025-07-15-05:00", "2025-07-15T05:00:00Z"],
  ["Tue, 15 Jul 2025 +0200", "2025-07-14T22:00:00Z"],
  ["Fri, 07/04/2025 - 09:30", "2025-07-04T09:30:00Z"],
  ["Mon, 07/04/2025 - 09:30", "2025-04-07T09:30:00Z"],
  ["15 Jan 2025 09:30 America/New_York", "2025-01-15T14:30:00Z"],
  ["2025年7月15日 上午12:30", "2025-07-15T00:30:00Z"],
  ["1969-07-20T20:17:00Z", "1969-07-20T20:17:00Z"],
  ["07.02.2025", "2025-02-07T00:00:00Z"],
  ["Thu, 29 Feb 2024 24:00:00 GMT", "2024-03-01T00:00:00Z"],
  ["2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z"],
  ["Thu, 01 Jan 2099 00:00:00 GMT", "2099-01-01T00:00:00Z"],
])("%s is %s", (written, date) => {
  expect(parseFeedDate(written)).toBe(date);
});

test.each([
  "Tue, 15 Jul 2025 15:00:00 IST",
  "mar, 15 xyz 2025 09:30:00 +0200",
  "mar 15 xyz 2025",
  "01/02/2025",
  "15 jui 2025",
  "July 2025",
  "15 Jul",
  "2025-02-30T00:00:00Z",
  "2025-07-15T25:00:00Z",
  "Mon, 01 Jan 0001 00:00:00 +0000",
  "Thu, 01 Jan 1970 00:00:00 +0000",
  "9999-12-31T23:59:59-01:00",
  "Thu, 01 Jan 1970 00:00:00 +0100",
  "1899-12-30T00:00:00",
  "Tue, 15 Jul 2568 09:30:00 +0700",
  "1404/04/24 09:30",
  "Sat, 07/04/2025",
  "15 Jul 2025 09:30 (IST)",
  "15 Jul 2025 09:30 Middle/Earth",
  "2 hours ago",
  "",
])("%j is not guessed at", (written) => {
  expect(parseFeedDate(written)).toBeNull();
});

test("the first date that parses is used", () => {
  const item = rssItem("<atom:updated>2025-03-03</atom:updated><pubDate>soon</pubDate><dc:date>2025-02-02</dc:date>");
  expect(item.published_at).toBe("2025-02-02T00:00:00Z");
});

test.each([
  '<time datetime="2025-07-15T03:30:00-04:00">Tue, 07/15/2025 - 03:30</time>',
  '&lt;time datetime="2025-07-15T07:30:00Z"&gt;Tuesday&lt;/time&gt;',
  "<![CDATA[<span>15 July 2025 07:30</span>]]>",
  "<![CDATA[Tue, 15 Jul 2025 09:30:00 &#43;0200]]>",
])("a date in markup is read: %s", (written) => {
  expect(rssItem(`<pubDate>${written}</pubDate>`).published_at).toBe("2025-07-15T07:30:00Z");
});

test("outside a feed, the start of 1970 is a date like any other", () => {
  expect(parseDate("1970-01-01")).toBe("1970-01-01T00:00:00Z");
});
