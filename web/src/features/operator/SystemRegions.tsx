import { Globe } from "lucide-react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { duration, live, size } from "./system";

const RedirectRegions = graphql(`
  query RedirectRegions {
    redirectRegions { name nodes silentNodes heardAt lagSeconds replicaLagSeconds backlogBytes }
  }
`);

/** A stop is promised within a second. */
const boundSeconds = 1;

export function Regions() {
  const query = useGraphQuery(RedirectRegions, {}, live);
  return (
    <QueryState query={query}>
      {({ redirectRegions }) =>
        redirectRegions.length === 0 ? (
          <Empty icon={<Globe />} title="No region has been heard">
            A region appears when the shipper of one of its nodes reports. WAYPOST_REGION names it.
          </Empty>
        ) : (
          <Rows label="Regions">
            {redirectRegions.map(
              ({ name, nodes, silentNodes, heardAt, lagSeconds, replicaLagSeconds, backlogBytes }) => (
                <Row
                  key={name ?? ""}
                  title={name ?? "No region named"}
                  detail={
                    <>
                      {count(nodes, "node")}
                      {silentNodes > 0 && `, ${silentNodes} silent`} · heard <Time value={heardAt} />
                      {!!replicaLagSeconds && ` · Postgres’s last change is ${duration(replicaLagSeconds)} old`}
                      {backlogBytes > 0 && ` · ${size(backlogBytes)} of clicks waiting`}
                    </>
                  }
                >
                  {silentNodes === nodes ? (
                    <Status tone="bad">Out of touch</Status>
                  ) : lagSeconds === null ? (
                    <Status tone="warn">Lag unknown</Status>
                  ) : (
                    <Status tone={lagSeconds > boundSeconds ? "bad" : "good"}>{duration(lagSeconds)} behind</Status>
                  )}
                </Row>
              ),
            )}
          </Rows>
        )
      }
    </QueryState>
  );
}
