import { notifications } from "@mantine/notifications";
import { graphql, type ResultOf } from "./graphql";
import { ApiError, post } from "./transport";

const NewChallenge = graphql(`query NewChallenge { challenge { algorithm challenge maxNumber salt signature } }`);

export type Challenge = ResultOf<typeof NewChallenge>["challenge"];

type Payloads = Record<string, { userErrors?: { code: string }[] } | null>;

/** Whether a mutation was refused for want of a proof of work. */
export function needsProof(result: unknown) {
  return Object.values(result as Payloads).some((payload) =>
    payload?.userErrors?.some(({ code }) => code === "CHALLENGE_REQUIRED"),
  );
}

/** Solves a new challenge, and returns the value of the `Waypost-Challenge` header. */
export async function prove() {
  const notice = notifications.show({
    message: "Checking your browser…",
    role: "status",
    loading: true,
    autoClose: false,
    withCloseButton: false,
  });
  try {
    const { challenge: task } = await post(NewChallenge, {});
    const { algorithm, challenge, salt, signature } = task;
    return btoa(JSON.stringify({ algorithm, challenge, salt, signature, number: await solve(task) }));
  } finally {
    notifications.hide(notice);
  }
}

function solve(challenge: Challenge) {
  const worker = new Worker(new URL("./solver.ts", import.meta.url), { type: "module" });
  return new Promise<number>((resolve, reject) => {
    const fail = () => reject(new ApiError("UNAVAILABLE", "Your browser could not be checked. Try again."));
    worker.onmessage = ({ data }: MessageEvent<number | null>) => (data === null ? fail() : resolve(data));
    worker.onerror = fail;
    worker.postMessage(challenge);
  }).finally(() => worker.terminate());
}
