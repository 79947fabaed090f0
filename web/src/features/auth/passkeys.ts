import type { Payload } from "@/components/useAction";

export const hasPasskeys = "PublicKeyCredential" in window && "parseRequestOptionsFromJSON" in PublicKeyCredential;

type Ceremony = Payload & { options: string | null; token: string | null };

/** Puts a ceremony's question to the authenticator, and returns its answer as the API takes it. */
export async function answer(kind: "create" | "get", { options, token }: Ceremony) {
  const json = JSON.parse(options ?? "{}");
  const asked =
    kind === "create"
      ? navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(json) })
      : navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(json) });
  const credential = await asked.catch((error) => {
    const known = error.name === "InvalidStateError";
    throw new Error(
      known ? "This device already has a passkey for your account." : "The device gave no passkey. Try again.",
    );
  });
  return { token: token ?? "", credential: JSON.stringify(credential) };
}
