import { Text } from "@mantine/core";
import { Globe, Mail } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql, Problem } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { CopyIconButton } from "@/components/Copy";
import { ConfirmButton } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useWorkspace } from "@/features/workspace/current";
import { cadences, captionOf, hasEnded, StatsShareRevoke, StatsShares } from "./operations";

const Digests = graphql(`query Digests { digests { id cadence email confirmed title narrowing withConversions } }`);

const DigestDelete = graphql(
  `mutation DigestDelete($id: ID!) { digestDelete(id: $id) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function SharingPage() {
  return (
    <Page title="Pages and mails" description="Who gets figures from this workspace. Add more from any dashboard.">
      {useWorkspace().can("SETTINGS_WRITE") && <Pages />}
      <Mails />
    </Page>
  );
}

function Pages() {
  const send = useSend();
  return (
    <Section title="Shared pages">
      <QueryState query={useGraphQuery(StatsShares, {})}>
        {({ statsShares }) =>
          statsShares.length === 0 ? (
            <Text c="dimmed">No page is shared.</Text>
          ) : (
            <Rows label="Shared pages">
              {statsShares.map((page) => (
                <Row
                  key={page.id}
                  icon={<Globe />}
                  title={captionOf(page)}
                  detail={
                    <>
                      {page.withConversions ? "Clicks and revenue" : "Clicks only"}
                      {page.hasPassword && " · Password"}
                      {page.endsAt && (
                        <>
                          {hasEnded(page) ? " · Ended " : " · Ends "}
                          <Time value={page.endsAt} precise />
                        </>
                      )}
                    </>
                  }
                >
                  {!hasEnded(page) && <CopyIconButton value={page.url} label="Copy the address" />}
                  <ConfirmButton
                    label={hasEnded(page) ? "Remove" : "Stop sharing"}
                    title="Stop sharing this page?"
                    submit={async () => (await send(StatsShareRevoke, { id: page.id })).statsShareRevoke}
                    done="Sharing stopped"
                  >
                    Its address never works again.
                  </ConfirmButton>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Section>
  );
}

function Mails() {
  const send = useSend();
  return (
    <Section title="Regular mails">
      <QueryState query={useGraphQuery(Digests, {})}>
        {({ digests }) =>
          digests.length === 0 ? (
            <Text c="dimmed">No report is mailed.</Text>
          ) : (
            <Rows label="Regular mails">
              {digests.map((digest) => (
                <Row
                  key={digest.id}
                  icon={<Mail />}
                  title={captionOf(digest)}
                  detail={`${cadences[digest.cadence].label}, to ${digest.email}${digest.withConversions ? ", with revenue" : ""}`}
                >
                  {!digest.confirmed && <Status tone="warn">Not confirmed</Status>}
                  <ConfirmButton
                    label="Stop"
                    title="Stop this mail?"
                    submit={async () => (await send(DigestDelete, { id: digest.id })).digestDelete}
                    done="Mail stopped"
                  >
                    {digest.email} gets it no more.
                  </ConfirmButton>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Section>
  );
}
