import { useParams } from "@tanstack/react-router";
import { needsProof, prove } from "./challenge";
import { noteChanges } from "./changes";
import { getFile, postFile, type Upload } from "./files";
import type { Operation } from "./graphql";
import { accessToken, refreshSession } from "./session";
import { hasCode, post } from "./transport";

/** Makes a request as the signed-in person, renewing the access token once if it has expired. */
async function authorized<Result>(
  tenantId: string | undefined,
  request: (headers: Record<string, string>) => Promise<Result>,
) {
  const attempt = (token: string | null) =>
    request({ ...(token && { Authorization: `Bearer ${token}` }), ...(tenantId && { "Waypost-Tenant": tenantId }) });
  const token = await accessToken();
  try {
    return await attempt(token);
  } catch (error) {
    if (!token || !hasCode(error, "UNAUTHENTICATED")) throw error;
    return attempt(await refreshSession());
  }
}

/** Sends an operation. If the server asks for a proof of work, it is sent once more with one. */
export async function send<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  tenantId?: string,
) {
  const attempt = (proof?: string) =>
    authorized(tenantId, (headers) =>
      post(operation, variables, {
        ...headers,
        ...(proof && { "Waypost-Challenge": proof }),
      }),
    );
  try {
    const result = await attempt();
    return needsProof(result) ? await attempt(await prove()) : result;
  } finally {
    noteChanges(operation);
  }
}

export function fetchFile(path: string, tenantId?: string) {
  return authorized(tenantId, (headers) => getFile(path, headers));
}

export async function uploadFile<Reply>(path: string, upload: Upload, tenantId: string): Promise<Reply> {
  return JSON.parse(await authorized(tenantId, (headers) => postFile(path, upload, headers)));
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
