import createFetchClient from "openapi-fetch";
import { Webhook } from "standardwebhooks";
import type { components, operations, paths } from "./schema.js";

export type Schemas = components["schemas"];
type Query<Operation extends keyof operations> = NonNullable<operations[Operation]["parameters"]["query"]>;

/** A refusal. Read its `code`, and show its `message`. */
export class WaypostError extends Error {
  readonly status: number;
  readonly code: string;
  readonly field?: string;

  constructor(problem: Schemas["Problem"]) {
    super(problem.detail);
    this.status = problem.status;
    this.code = problem.code;
    this.field = problem.field;
  }
}

const retries = 4;
const takesKey = /\/v1\/(links|links\/bulk|webhooks)$/;
/** A conversion's eventId makes it count once. */
const countsOnce = /\/v1\/conversions$/;

/** Gives a creation an idempotency key, and says whether the request is safe to do twice. */
async function makeRepeatable(request: Request) {
  const { pathname } = new URL(request.url);
  if (request.method !== "POST" || !takesKey.test(pathname))
    return ["GET", "PUT"].includes(request.method) || countsOnce.test(pathname);
  const body = await request.clone().json();
  if (!request.headers.has("Idempotency-Key") && !body.idempotencyKey)
    request.headers.set("Idempotency-Key", crypto.randomUUID());
  return true;
}

async function send(request: Request) {
  const repeatable = await makeRepeatable(request);
  for (let attempt = 0; ; attempt++) {
    const mayRepeat = attempt < retries;
    const response = await fetch(request.clone()).catch((error) => {
      if (!mayRepeat || !repeatable || request.signal.aborted) throw error;
    });
    if (response?.ok) return response;
    if (response && !(mayRepeat && (response.status === 429 || (repeatable && response.status >= 500))))
      throw await refusalIn(response);
    await response?.body?.cancel();
    const seconds = Number(response?.headers.get("Retry-After")) || 2 ** attempt;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

async function refusalIn(response: Response) {
  const problem = await response.json().catch(() => undefined);
  return problem?.code ? new WaypostError(problem) : new Error(`${response.status} is not the API speaking.`);
}

/** Yields every item of a list. */
export async function* pages<Item>(
  fetchPage: (cursor?: string) => Promise<{ data?: { items: Item[]; nextCursor: string | null } }>,
) {
  let cursor: string | undefined;
  do {
    const { data } = await fetchPage(cursor);
    yield* data?.items ?? [];
    cursor = data?.nextCursor ?? undefined;
  } while (cursor);
}

/** `key` is an API key or an OAuth access token. Any answer but a 2xx throws. */
export function createClient(server: string, key: string) {
  const api = createFetchClient<paths>({ baseUrl: server, headers: { Authorization: `Bearer ${key}` }, fetch: send });
  return {
    ...api,
    /** Yields every link that passes a filter. */
    links: (filter: Query<"listLinks"> = {}) =>
      pages((cursor) => api.GET("/v1/links", { params: { query: { ...filter, cursor } } })),
    /** Yields pages from a cursor until it has caught up. Store each one's `nextCursor` together with its items. */
    async *events(from: Query<"listEvents"> = {}) {
      for (let { cursor } = from, more = true; more; ) {
        const { data } = await api.GET("/v1/events", { params: { query: { ...from, cursor } } });
        if (!data) return;
        yield data;
        cursor = data.nextCursor;
        more = data.hasMore;
      }
    },
  };
}

/** Returns the event in a request's body, if it was signed with the secret in the last five minutes, and else throws. */
export function verifyWebhook(secret: string, body: string, headers: Record<string, string>) {
  return new Webhook(secret).verify(body, headers) as Schemas["Event"];
}
