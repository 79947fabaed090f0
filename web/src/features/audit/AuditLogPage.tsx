import { Text } from "@mantine/core";
import { KeyRound, ScrollText, ShieldCheck, UserRound } from "lucide-react";
import { graphql } from "@/api/graphql";
import { usePagedQuery } from "@/api/queries";
import { Changes } from "@/components/Changes";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows, ShowMore } from "@/components/Rows";
import { Time } from "@/components/Time";
import { withoutScheme } from "@/components/text";

const AuditLog = graphql(`
  query AuditLog($after: Cursor) {
    tenant {
      auditLog(after: $after) {
        nodes { id at actorKind actor summary subject detail changes { field from to } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const actors = {
  USER: { icon: <UserRound />, unnamed: "A deleted account" },
  API_KEY: { icon: <KeyRound />, unnamed: "An API key" },
  PLATFORM: { icon: <ShieldCheck />, unnamed: "The platform" },
};

export default function AuditLogPage() {
  const query = usePagedQuery(AuditLog, {}, (page) => page.tenant.auditLog.pageInfo);
  return (
    <Page title="Audit log" description="Who did what in this workspace, for the last two years.">
      <QueryState query={query}>
        {({ pages }) => {
          const events = pages.flatMap((page) => page.tenant.auditLog.nodes);
          if (events.length === 0) {
            return (
              <Empty icon={<ScrollText />} title="Nothing has happened yet">
                Changes to links, members and keys will be listed here.
              </Empty>
            );
          }
          return (
            <Rows label="Events">
              {events.map(({ id, at, actorKind, actor, summary, subject, detail, changes }) => (
                <Row
                  key={id}
                  icon={actors[actorKind].icon}
                  title={
                    <>
                      {actor ?? actors[actorKind].unnamed}{" "}
                      <Text span fw={400}>
                        {subject ? `${summary}:` : summary}
                      </Text>{" "}
                      {subject && withoutScheme(subject)}
                    </>
                  }
                  detail={
                    <>
                      <Time value={at} precise />
                      {detail && changes.length === 0 && ` · ${detail}`}
                      <Changes changes={changes} />
                    </>
                  }
                />
              ))}
            </Rows>
          );
        }}
      </QueryState>
      <ShowMore query={query} />
    </Page>
  );
}
