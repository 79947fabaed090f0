import { Megaphone, Plus } from "lucide-react";
import { graphql } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { ButtonLink, TextLink } from "@/components/RouterLinks";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { useWorkspace } from "@/features/workspace/current";
import { stateOf } from "./schedule";

const Campaigns = graphql(`
  query Campaigns($after: Cursor) {
    campaigns(after: $after) {
      nodes { id name channels destinations createdAt schedule { startsAt endsAt } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export default function CampaignsPage() {
  const { id: tenantId, can, suspended } = useWorkspace();
  const query = usePagedQuery(Campaigns, {}, ({ campaigns }) => campaigns.pageInfo);
  const create = can("LINKS_WRITE") && !suspended && (
    <ButtonLink to="/w/$tenantId/campaigns/new" params={{ tenantId }} leftSection={<Plus />}>
      New campaign
    </ButtonLink>
  );
  return (
    <Page title="Campaigns" actions={create}>
      <QueryState query={query}>
        {({ pages }) => {
          const campaigns = pages.flatMap((page) => page.campaigns.nodes);
          return campaigns.length === 0 ? (
            <Empty icon={<Megaphone />} title="No campaigns yet">
              A campaign makes a link for each of your channels, and shows which one brought the clicks and the sales.
            </Empty>
          ) : (
            <Rows label="Campaigns">
              {campaigns.map(({ id, name, channels, destinations, createdAt, schedule }) => (
                <Row
                  key={id}
                  icon={<Megaphone />}
                  title={
                    <TextLink to="/w/$tenantId/campaigns/$campaignId" params={{ tenantId, campaignId: id }} inherit>
                      {name}
                    </TextLink>
                  }
                  detail={
                    <>
                      {count(channels.length, "channel")} · {count(destinations.length, "destination")} · Created{" "}
                      <Time value={createdAt} />
                    </>
                  }
                >
                  <Status tone={stateOf(schedule).tone}>{stateOf(schedule).label}</Status>
                </Row>
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Page>
  );
}
