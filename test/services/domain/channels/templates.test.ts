import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mention } from "../../../../services/domain/channels/mentions.ts";
import { checkTemplate, Template } from "../../../../services/domain/channels/templates/template.ts";
import { anAlert } from "../../../support/channels/messages.ts";
import { mockServicesForFile } from "./outbound.ts";

const world = mockServicesForFile();
const alertWith = (item = {}) => ({ type: "alert" as const, alert: anAlert(item) });
const word = (type, source, content = alertWith()) => new Template(type, source).word(content);
const sendWith = (type, source, content = alertWith()) =>
  world.send(type, { ...content, ...word(type, source, content) });
const title = '<!channel> *a* & "b"';

describe("a value is escaped once", () => {
  const ways = [
    "{{ item.title }}",
    "{{ item.title | escape }}",
    "{% echo item.title %}",
    "{% cycle item.title %}",
    "{% capture x %}{{ item.title }}{% endcapture %}{{ x }}",
  ];

  it.each([
    ["telegram", "&lt;!channel&gt; *a* &amp; &quot;b&quot;"],
    ["slack", '&lt;!channel&gt; *a* &amp; "b"'],
    ["discord", '\\<!channel\\> \\*a\\* & "b"'],
    ["ntfy", title],
  ])("for %s", (type, templated) => {
    for (const way of ways) expect(word(type, way, alertWith({ title }))).toEqual({ templated });
  });

  it("in JSON, inside quotes or through the json filter", () => {
    const template = new Template("webhook", '{"a": "{{ item.title }}", "b": {{ item.title | json }}}');
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (title) => {
        expect(JSON.parse(template.word(alertWith({ title })).templated!)).toEqual({ a: title, b: title });
      }),
      { seed: 17 },
    );
  });

  it("in JSON, where a missing value is null, and nothing inside a string", () => {
    const source = '{"a": {{ item.url | json }}, "b": {{ item.id }}, "c": "\\"{{ item.url }}\\\\", "d": [{{ id }}]}';
    checkTemplate("webhook", source);
    const { templated } = word("webhook", source, { type: "test" } as any);
    expect(JSON.parse(templated!)).toEqual({ a: null, b: null, c: '"\\', d: [null] });
  });

  it("in a link, which neither its address nor its label can end", () => {
    const content = alertWith({
      title: "https://a.example/](https://b.example)",
      url: "https://example.com/a_(b)?c|d",
    });
    expect(word("discord", "[{{ title }}]({{ url }})", content).templated).toBe(
      "[https://a.example/%5D%28https://b.example%29](https://example.com/a_%28b%29?c|d)",
    );
    expect(word("slack", "<{{ url }}|x>", content).templated).toBe("<https://example.com/a_(b)?c%7Cd|x>");
    expect(word("ntfy", "[{{ item.url }}]", alertWith({ url: "javascript:x" })).templated).toBe("[]");
  });
});

it.each([
  ["ntfy", "{% if title %}", /not closed.*line:1/],
  ["ntfy", "{{ item.titel }}", /no item\.titel.*title/],
  ["ntfy", "{{ headline }}", /no variable headline/],
  ["ntfy", "{{ title | raw }}", /undefined filter: raw/],
  ["ntfy", '{% include "package.json" %}', /"include" not found/],
  ["ntfy", '{% render "package.json" %}', /"render" not found/],
  ["ntfy", '{% layout "package.json" %}', /"layout" not found/],
  ["ntfy", "{% for a in (1..1000000000) %}{% endfor %}", /memory/],
  ["ntfy", "{% for a in (1..300) %}{% for b in (1..300) %}{% endfor %}{% endfor %}", /20000 steps/],
  ["ntfy", "{% for a in (1..99) %}{% capture x %}.{{ x }}{{ x }}{% endcapture %}{% endfor %}", /memory|no variable x/],
  ["ntfy", "{% for a in (1..500) %}{{ title }}{% endfor %}", /over 4000/],
  ["telegram", "<b>{{ title }}", /<b> is not closed/],
  ["telegram", "{{ title }}<br>", /no <br> tag/],
  ["webhook", '{"text": {{ title }}}', /no valid JSON/],
  ["webhook", '{"id": {% if id %}{{ id }}{% endif %}}', /for a digest, it gives no valid JSON/],
] as const)("refuses for %s %s", (type, source, message) => {
  expect(() => checkTemplate(type, source)).toThrow(message);
});

it("stops a template that is slow within one step, and then rests it", () => {
  const searches = Array(400).fill("a contains 0").join(" or ");
  const template = new Template(
    "ntfy",
    `{% assign a = (1..400000) %}{% for i in (1..999) %}{% if ${searches} %}{% endif %}{% endfor %}`,
  );
  const faults = Array.from({ length: 4 }, () => template.word(alertWith()).templateFault);
  expect(faults[0]).toMatch(/timed out/);
  expect(faults[3]).toBe("it is too slow");
});

it("reads nothing through a prototype", () => {
  expect(word("ntfy", "[{{ title.constructor.name }}{{ matches.constructor }}]")).toEqual({ templated: "[]" });
});

it("words a digest or a notice only if it can show one", () => {
  const digest = { type: "digest", alerts: [anAlert()] };
  const notice = { type: "notice", notice: { id: 1, kind: "k", message: "Look", source: null } };
  const listing = "{% for s in sections %}{{ s.name }}:{% for e in s.entries %} {{ e.title }}{% endfor %}{% endfor %}";
  expect([digest, notice].map((content) => word("ntfy", "{{ item.title }}", content))).toEqual([{}, {}]);
  expect(word("ntfy", listing, digest).templated).toBe("High water: Weir shut after flood");
  expect(word("ntfy", "{{ text }}", notice).templated).toBe("Look");
  expect(word("webhook", '"{{ item.title }}"', notice).templated).toBe('"Notice from freshet: Look"');
});

it("falls back to freshet's layout when it fails on a real alert, except for a webhook", async () => {
  await sendWith("telegram", "{{ item.summary }}", alertWith({ summary: "x".repeat(5000) }));
  expect(world.mocks.telegram.shown[0].text).toMatch(/^📰 Weir shut.*Its template failed: it gives over 4096/s);
  expect(await sendWith("webhook", "{{ title }}")).toMatchObject({
    result: "failed",
    error: expect.stringContaining("JSON"),
  });
  expect(world.mocks.webhook.requests).toEqual([]);
});

it("writes a mail as text or as HTML, with a subject that only the template can set", async () => {
  await sendWith("email", "Subject: [{{ rules }}] {{ title }}\n\n{{ title }}\n{{ url }}", alertWith({ title }));
  await sendWith("email", "<p><a href='{{ url }}'>{{ title }}</a></p>", alertWith({ title }));
  await sendWith("email", "{{ item.summary }}", alertWith({ summary: "Subject: Other" }));
  const [plain, html, posing] = world.mocks.email.mails;
  expect(plain).toMatchObject({
    subject: `[High water] ${title}`,
    text: `${title}\nhttps://example.com/weir?a=1&b=2\n`,
  });
  expect(html.html).toContain("&amp;b=2'>&lt;!channel&gt;");
  expect(html.text).toBe(`https://example.com/weir?a=1&b=2 ${title}\n`);
  expect(posing).toMatchObject({ subject: "Weir shut after flood", text: "Subject: Other\n" });
});

it("accepts each of the manual's bodies for a webhook, and they show digests", () => {
  const bodies = [...readFileSync("docs/messages.md", "utf8").matchAll(/```liquid\n({\s*".*?)```/gs)];
  expect(bodies).toHaveLength(3);
  for (const [, body] of bodies) {
    expect(new Template("webhook", body).findFault()).toBeUndefined();
    expect(new Template("webhook", body).showsDigests).toBe(true);
  }
});

describe("mentions", () => {
  it.each([
    ["<@U024BE7LH|jo>", "@U024BE7LH"],
    ["<!subteam^S0614TZR7>", "@S0614TZR7"],
    ["<!channel>", "@everyone"],
    ["here", "@here"],
    ["<@!100200300400500600>", "@100200300400500600"],
    ["&100200300400500600", "@&100200300400500600"],
    ["@jo", undefined],
    ["@SECURITY", undefined],
  ])("read %s as %s", (typed, stored) => {
    expect(mention.safeParse(typed).data).toBe(stored);
  });

  it("go each to its own service, and a feed's go nowhere", async () => {
    const mentions = ["@here", "@U024BE7LH", "@S0614TZR7", "@100200300400500600", "@&700200300400500600"];
    const content = { ...alertWith({ title: "@everyone <!everyone> <@&900200300400500600>" }), mentions };
    for (const type of ["slack", "discord"]) expect((await sendWith(type, "{{ title }}", content)).result).toBe("sent");
    expect(world.mocks.slack.accepted[0].json.blocks.map(({ text }) => text.text)).toEqual([
      "<!here> <@U024BE7LH> <!subteam^S0614TZR7>",
      "@everyone &lt;!everyone&gt; &lt;@&amp;900200300400500600&gt;",
    ]);
    expect(world.mocks.discord.accepted[0].json).toMatchObject({
      content: "@here <@&700200300400500600> <@100200300400500600>",
      allowed_mentions: { parse: ["everyone"], users: ["100200300400500600"], roles: ["700200300400500600"] },
    });
  });
});
