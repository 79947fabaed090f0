import { ClientError, request } from "graphql-request";
import type { Operation } from "./graphql";

/** A failure that is not the input's fault. Its message is fit to show. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: string) {
  return error instanceof ApiError && error.code === code;
}

export async function post<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: Variables,
  headers: Record<string, string> = {},
): Promise<Result> {
  try {
    return await request<Result>(`${location.origin}/graphql`, operation, variables as object, headers);
  } catch (error) {
    throw explain(error);
  }
}

export function unreachable() {
  return new ApiError("UNAVAILABLE", "The server cannot be reached. Check your connection and try again.");
}

function explain(error: unknown): ApiError {
  const first = error instanceof ClientError ? error.response.errors?.[0] : undefined;
  if (!first) return unreachable();
  const code = String(first.extensions?.code ?? "INTERNAL");
  if (code === "RATE_LIMITED") {
    const seconds = Number(first.extensions?.retryAfterSeconds ?? 60);
    const relative = new Intl.RelativeTimeFormat("en");
    const wait = seconds < 90 ? relative.format(seconds, "second") : relative.format(Math.ceil(seconds / 60), "minute");
    return new ApiError(code, `Too many attempts. Try again ${wait}.`);
  }
  return new ApiError(code, first.message);
}
