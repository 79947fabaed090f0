import { useNavigate } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { queryClient } from "@/api/queries";
import { leaveSession, startSession } from "@/api/session";
import { useAction } from "@/components/useAction";

const SignOut = graphql(`mutation SignOut { signOut { userErrors { ...Problem } } }`, [Problem]);

/** Returns what to call with the payload of a sign-in that has succeeded. */
export function useEnter(next = "/") {
  const navigate = useNavigate();
  return async ({ accessToken }: { accessToken: string | null }) => {
    if (!accessToken) return;
    startSession(accessToken);
    // What was read for another person must not be shown to this one.
    queryClient.removeQueries({ type: "inactive" });
    await navigate({ href: next, replace: true });
  };
}

export function useSignOut(destination?: string) {
  return useAction(async () => {
    const { signOut } = await send(SignOut, {});
    return signOut.userErrors.length > 0 ? signOut : leaveSession(destination);
  }, "Signed out");
}
