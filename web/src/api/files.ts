import { ApiError, unreachable } from "./transport";

/** The error for a refusal, in the words of its RFC 9457 problem if it has one. */
function refusal(status: number, body: string, failed: string) {
  let problem: { code?: string; detail?: string } | null = null;
  try {
    problem = JSON.parse(body);
  } catch {
    // A proxy's error page, which says nothing more than its status.
  }
  const code = status === 401 ? "UNAUTHENTICATED" : (problem?.code ?? "INTERNAL");
  return new ApiError(code, problem?.detail ?? `${failed} (HTTP ${status}).`);
}

export async function getFile(path: string, headers: Record<string, string>) {
  const fail = () => Promise.reject(unreachable());
  const reply = await fetch(path, { headers }).catch(fail);
  if (reply.ok) return reply.blob().catch(fail);
  throw refusal(reply.status, await reply.text().catch(fail), "The file could not be downloaded");
}

export type Upload = { file: Blob; signal: AbortSignal /** From 0 to 1. */; onProgress: (share: number) => void };

/** Sends a file as the body, and returns the reply's text. `fetch` cannot tell how much has been sent. */
export function postFile(path: string, { file, signal, onProgress }: Upload, headers: Record<string, string>) {
  return new Promise<string>((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", path);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded }) => onProgress(loaded / file.size);
    request.onload = () =>
      request.status < 300
        ? resolve(request.responseText)
        : reject(refusal(request.status, request.responseText, "The file could not be uploaded"));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
