import { Text } from "@mantine/core";
import { graphql, type ResultOf } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { ListEntries } from "./ListEntries";

const Feeds = graphql(`query Feeds { feeds { name entries syncedAt problem callsThisMonth monthlyCap } }`);

type Feed = ResultOf<typeof Feeds>["feeds"][number];

export default function ListsPage() {
  const query = useGraphQuery(Feeds, {}, { refetchInterval: 30_000 });
  return (
    <Page title="Lists and feeds" description="What every destination is screened against.">
      <QueryState query={query}>
        {({ feeds }) => (
          <>
            <Section title="Feeds">
              {feeds.length === 0 ? (
                <Text c="dimmed">No feed is turned on. The lists below still apply.</Text>
              ) : (
                <Rows label="Feeds">
                  {feeds.map((feed) => (
                    <FeedRow key={feed.name} {...feed} />
                  ))}
                </Rows>
              )}
            </Section>
            <ListEntries list="BLOCK" />
            <ListEntries list="ALLOW" />
          </>
        )}
      </QueryState>
    </Page>
  );
}

function FeedRow({ name, entries, syncedAt, problem, callsThisMonth, monthlyCap }: Feed) {
  if (entries === null) {
    const calls = callsThisMonth ?? 0;
    const spent = monthlyCap !== null && calls >= monthlyCap;
    const usage =
      monthlyCap === null ? "No monthly cap" : `${calls.toLocaleString()} of ${count(monthlyCap, "call")} this month`;
    return (
      <Row title={name} detail={usage}>
        <Status tone={spent ? "bad" : "good"}>{spent ? "Cap reached" : "On"}</Status>
      </Row>
    );
  }
  const detail = (
    <>
      {entries.toLocaleString()} listed
      {syncedAt && (
        <>
          {" "}
          · Read <Time value={syncedAt} />
        </>
      )}
      {problem && <div>{problem}</div>}
    </>
  );
  return (
    <Row title={name} detail={detail}>
      {problem ? (
        <Status tone="bad">Not updating</Status>
      ) : (
        <Status tone={syncedAt ? "good" : "warn"}>{syncedAt ? "On" : "Not read yet"}</Status>
      )}
    </Row>
  );
}
