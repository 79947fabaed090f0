import { Button, Stack } from "@mantine/core";
import { useSuspenseQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { useAction } from "@/components/useAction";
import { PublicPage } from "@/shell/PublicPage";
import { cadences, captionOf } from "./operations";

const DigestWithToken = graphql(`
  query DigestWithToken($token: String!) { digestWithToken(token: $token) { cadence email confirmed title narrowing } }
`);

const DigestConfirm = graphql(
  `mutation DigestConfirm($token: String!) { digestConfirm(token: $token) { userErrors { ...Problem } } }`,
  [Problem],
);

const DigestUnsubscribe = graphql(
  `mutation DigestUnsubscribe($token: String!) { digestUnsubscribe(token: $token) { userErrors { ...Problem } } }`,
  [Problem],
);

/** Opening it changes nothing, since mail scanners open every link. */
export default function DigestPage() {
  const { token } = useParams({ from: "/digests/$token" });
  const digest = useSuspenseQuery(graphQuery(DigestWithToken, { token })).data.digestWithToken;
  const confirm = useAction(async () => (await send(DigestConfirm, { token })).digestConfirm, "Confirmed");
  const stop = useAction(async () => (await send(DigestUnsubscribe, { token })).digestUnsubscribe, "Stopped");
  if (!digest) return <PublicPage title="This report is not mailed" description="You will get no more of it." />;
  return (
    <PublicPage
      title={digest.confirmed ? "You get this report" : "Do you want this report?"}
      description={`${captionOf(digest)}. ${cadences[digest.cadence].label}, to ${digest.email}.`}
    >
      <Stack gap="xs">
        {!digest.confirmed && (
          <Button loading={confirm.isPending} onClick={() => confirm.mutate()}>
            Yes, send it
          </Button>
        )}
        <Button variant="default" loading={stop.isPending} onClick={() => stop.mutate()}>
          {digest.confirmed ? "Unsubscribe" : "No, thanks"}
        </Button>
      </Stack>
    </PublicPage>
  );
}
