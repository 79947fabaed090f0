import { readFile } from "node:fs/promises";
import { apiCompare } from "api-smart-diff";
import { buildClientSchema, findBreakingChanges, getIntrospectionQuery } from "graphql";
import { expect, test } from "./support/fixture";

async function released(file: string) {
  return JSON.parse(await readFile(new URL(`../../e2e/upgrade/testdata/${file}`, import.meta.url), "utf8"));
}

type Document = {
  paths: Record<string, Record<string, { requestBody?: object }>>;
  components: { schemas: Record<string, object> };
};

/** The names of the schemas that a request can hold. */
function sentSchemas({ paths, components }: Document) {
  const namedIn = (part: unknown) => JSON.stringify(part ?? null).match(/(?<=#\/components\/schemas\/)\w+/g) ?? [];
  const names = new Set(
    Object.values(paths)
      .flatMap(Object.values)
      .flatMap(({ requestBody }) => namedIn(requestBody)),
  );
  for (const name of names) for (const inner of namedIn(components.schemas[name])) names.add(inner);
  return names;
}

/** An answer may gain fields. The API refuses those that it does not know, so losing one from a request is a break. */
function breakingChanges(before: Document, after: Document) {
  const sent = sentSchemas(after);
  const ofAnswer = (path: unknown[]) =>
    path.includes("responses") || (path[1] === "schemas" && !sent.has(String(path[2])));
  return apiCompare(before, after)
    .diffs.filter(
      ({ type, action, path }) =>
        (type === "breaking" && !(action === "add" && ofAnswer(path))) ||
        (action === "remove" && path.at(-2) === "properties"),
    )
    .map(({ action, path }) => `${action} ${path.join(" ")}`);
}

test("the GraphQL schema has no breaking change since the release", async ({ api, stack }) => {
  const { data } = await api.post(getIntrospectionQuery({ directiveIsRepeatable: true }), {}, stack.apiKey);
  const before = buildClientSchema(await released("graphql-schema.json"));
  expect(findBreakingChanges(before, buildClientSchema(data))).toEqual([]);
});

test("the OpenAPI document has no breaking change since the release", async ({ request }) => {
  const today = await (await request.get("/v1/openapi.json")).json();
  expect(breakingChanges(await released("openapi.json"), today)).toEqual([]);
});

// The library was written for OpenAPI 3.0, and the document is 3.1.
test("the comparison of OpenAPI documents sees each kind of break", async () => {
  const before = await released("openapi.json");
  const breaks: ((document: typeof before) => unknown)[] = [
    (document) => delete document.paths["/v1/links/{key}/activate"],
    (document) => delete document.paths["/v1/links/{key}"].patch,
    (document) => Object.assign(document.paths["/v1/links"].get.parameters[0], { required: true }),
    (document) => delete document.components.schemas.Link.properties.shortUrl,
    (document) => Object.assign(document.components.schemas.Link.properties.shortUrl, { type: ["string", "null"] }),
    (document) => document.components.schemas.NewLink.required.push("alias"),
    (document) => delete document.components.schemas.NewLink.properties.alias,
  ];
  for (const change of breaks) {
    const after = structuredClone(before);
    change(after);
    expect.soft(breakingChanges(before, after), String(change)).not.toEqual([]);
  }
});
