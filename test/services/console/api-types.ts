import { compile } from "json-schema-to-typescript";

const BANNER = "// Generated from /openapi.json by `npm run console:types`. Do not edit.";

const mapValues = (record, change) => Object.fromEntries(Object.entries(record).map(([k, v]) => [k, change(v)]));
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const content = (message) =>
  message.content ? object({ content: object(mapValues(message.content, ({ schema }) => schema ?? {})) }) : object({});

function parameterTypes(parameters: any[] = []) {
  const places = ["path", "query"].flatMap((place) => {
    const here = parameters.filter((parameter) => parameter.in === place);
    const schemas = Object.fromEntries(here.map(({ name, schema }) => [name, schema]));
    const required = here.filter((parameter) => parameter.required).map(({ name }) => name);
    return here.length > 0 ? [[place, object(schemas, required)] as const] : [];
  });
  const needed = places.filter(([, schema]) => schema.required.length > 0).map(([place]) => place);
  return object(Object.fromEntries(places), needed);
}

function operationTypes({ parameters, requestBody, responses }) {
  return object({
    parameters: parameterTypes(parameters),
    ...(requestBody && { requestBody: content(requestBody) }),
    responses: object(mapValues(responses, content)),
  });
}

/** The types that openapi-fetch takes. Its usual generator needs a compiler API, which TypeScript 7 does not have. */
export async function apiTypes({ paths, components }) {
  const versioned = Object.fromEntries(Object.entries(paths).filter(([path]) => path.startsWith("/api/v1/")));
  const schema = {
    ...object(mapValues(versioned, (operations) => object(mapValues(operations, operationTypes)))),
    components,
  };
  for (const [title, named] of Object.entries<any>(schema.components.schemas)) named.title = title;
  const types = await compile(schema as any, "Paths", {
    bannerComment: BANNER,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    style: { printWidth: 120, bracketSpacing: true },
  });
  // openapi-fetch knows a status only as a number. Without comments, the types outlive a reworded description.
  return types.replace(/^( +)"(\d{3})":/gm, "$1$2:").replace(/^ *\/\*\*[\s\S]*?\*\/\n/gm, "");
}
