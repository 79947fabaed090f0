import { useParams } from "@tanstack/react-router";
import type { Operation } from "./graphql";
import { accessToken, refreshSession } from "./session";
import { hasCode, post } from "./transport";

/** Sends an operation as the signed-in person, renewing the access token once if it has expired. */
export async function send<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  tenantId?: string,
) {
  const attempt = (token: string | null) =>
    post(operation, variables, {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(tenantId && { "Waypost-Tenant": tenantId }),
    });
  const token = await accessToken();
  try {
    return await attempt(token);
  } catch (error) {
    if (!token || !hasCode(error, "UNAUTHENTICATED")) throw error;
    return attempt(await refreshSession());
  }
}

/** The workspace in the address, if there is one. */
export function useTenantId(): string | undefined {
  return useParams({ strict: false }).tenantId;
}

/** `send`, for the workspace in the address. */
export function useSend() {
  const tenantId = useTenantId();
  return <Result, Variables>(operation: Operation<Result, Variables>, variables: NoInfer<Variables>) =>
    send(operation, variables, tenantId);
}
