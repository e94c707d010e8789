import { useState } from "react";
import { byId, client, dataOf } from "../../api/client.ts";
import type { ArticlePreview, Source } from "../../api/types.ts";
import { Button } from "../../ui/button.tsx";
import { useEdit } from "../../ui/edit.ts";
import { Form, Input } from "../../ui/form.tsx";
import { OutsideLink } from "../../ui/outside-link.tsx";
import { Callout } from "../../ui/states.tsx";
import { useTask } from "../../ui/task.ts";

function Found({ article }: { article: ArticlePreview }) {
  return (
    <section className="stack" aria-label="Preview">
      <OutsideLink href={article.url} />
      {article.title && <strong dir="auto">{article.title}</strong>}
      {article.text === null ? (
        <Callout tone="warn">{article.message}</Callout>
      ) : (
        <p className="prose" dir="auto" lang={article.language ?? undefined}>
          {article.text}
        </p>
      )}
    </section>
  );
}

export function Selectors({ source, onSaved }: { source: Source; onSaved(): void }) {
  const { saveChanges } = useEdit(source);
  const [select, setSelect] = useState(source.article_selector ?? "");
  const [exclude, setExclude] = useState(source.exclude_selector ?? "");
  const [url, setUrl] = useState("");
  const it = byId(source.id);
  const body = { article_selector: select.trim() || null, exclude_selector: exclude.trim() || null };
  const save = () => saveChanges(body, (changes) => client.PATCH("/api/v1/sources/{id}", { ...it, body: changes }));
  const [found, setFound] = useState<ArticlePreview | Error>();
  const { start, isPending } = useTask();
  function preview() {
    const request = { ...it, body: { ...body, url: url.trim() || undefined } };
    const run = () => dataOf(client.POST("/api/v1/sources/{id}/article-preview", request));
    start({ run, onDone: setFound, onFailure: setFound });
  }
  return (
    <div className="stack">
      <Form label="Save" submit={save} done="The selectors are saved." onDone={onSaved}>
        <div className="pair">
          <Input
            label="The article is in"
            name="article_selector"
            placeholder="Let freshet find it"
            hint="A CSS selector, such as .story-body"
            value={select}
            onChange={({ target }) => setSelect(target.value)}
          />
          <Input
            label="Leave out"
            name="exclude_selector"
            hint="Another, such as aside, .newsletter"
            value={exclude}
            onChange={({ target }) => setExclude(target.value)}
          />
        </div>
        <Input
          label="Page to try them on"
          placeholder="That of its newest item"
          inputMode="url"
          value={url}
          onChange={({ target }) => setUrl(target.value)}
        />
        <div>
          <Button busy={isPending} onClick={preview}>
            {isPending ? "Reading…" : "Preview"}
          </Button>
        </div>
      </Form>
      {found instanceof Error ? <Callout>{found.message}</Callout> : found && <Found article={found} />}
    </div>
  );
}
