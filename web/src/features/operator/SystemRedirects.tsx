import { Stack, Text } from "@mantine/core";
import { Activity, Server } from "lucide-react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Notice, Status } from "@/components/Notice";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { duration, live, size } from "./system";

const RecentProbes = graphql(`
  query RecentProbes { probes(first: 250) { at address step seconds boundSeconds ok problem } }
`);
const RedirectNodes = graphql(`query RedirectNodes { redirectNodes { name region heardAt backlogBytes silent } }`);
const CdnFaults = graphql(`query CdnFaults { cdnFaults { kind problem remedy stopsSharing } }`);

const steps = { CREATE: "New link", EDIT: "New destination", EXPIRY: "Expiry", STOP: "Deactivation" };

/** Probes run each minute, so one this old says nothing of the present. */
const staleAfter = 5 * 60_000;

/** Shows nothing while all is well. */
export function CdnWarning() {
  const faults = useGraphQuery(CdnFaults, {}, live).data?.cdnFaults;
  if (!faults?.length) return null;
  const stopped = faults.some(({ stopsSharing }) => stopsSharing);
  return (
    <Notice tone={stopped ? "bad" : "warn"}>
      <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
        <Text fw={600}>The CDN is set up wrongly</Text>
        {faults.map(({ kind, problem, remedy }) => (
          <Text key={kind}>
            {problem} {remedy}
          </Text>
        ))}
        {stopped && (
          <Text>Until it is mended, the nodes mark every redirect as private. It is checked each minute.</Text>
        )}
      </Stack>
    </Notice>
  );
}

export function Probes() {
  const query = useGraphQuery(RecentProbes, {}, live);
  return (
    <QueryState query={query}>
      {({ probes }) =>
        probes.length === 0 ? (
          <Empty icon={<Activity />} title="No probes yet">
            Each address in WAYPOST_PROBE_URLS is probed once a minute, and the timings appear here.
          </Empty>
        ) : (
          <Rows label="Probes">
            {[...new Set(probes.map(({ address }) => address))].sort().flatMap((address) =>
              Object.entries(steps).map(([step, label]) => {
                const runs = probes.filter((probe) => probe.address === address && probe.step === step);
                const [latest] = runs;
                if (!latest) return null;
                const missed = runs.filter(({ ok }) => !ok).length;
                const stale = Date.now() - Date.parse(latest.at) > staleAfter;
                return (
                  <Row
                    key={`${address} ${step}`}
                    title={label}
                    detail={
                      <>
                        {address} · <Time value={latest.at} /> · {missed} missed in {count(runs.length, "run")}, slowest{" "}
                        {duration(Math.max(...runs.map(({ seconds }) => seconds)))}
                        {latest.problem && ` · ${latest.problem}`}
                      </>
                    }
                  >
                    <Text c="dimmed" fz={13}>
                      {duration(latest.seconds)} of {duration(latest.boundSeconds)}
                    </Text>
                    {stale ? (
                      <Status tone="warn">Out of date</Status>
                    ) : (
                      <Status tone={latest.ok ? "good" : "bad"}>{latest.ok ? "In time" : "Missed"}</Status>
                    )}
                  </Row>
                );
              }),
            )}
          </Rows>
        )
      }
    </QueryState>
  );
}

export function Nodes() {
  const query = useGraphQuery(RedirectNodes, {}, live);
  return (
    <QueryState query={query}>
      {({ redirectNodes }) =>
        redirectNodes.length === 0 ? (
          <Empty icon={<Server />} title="No node has been heard">
            Run waypost ship beside each node. Until then, its clicks are not counted.
          </Empty>
        ) : (
          <Rows label="Nodes">
            {redirectNodes.map(({ name, region, heardAt, backlogBytes, silent }) => (
              <Row
                key={name}
                title={name}
                detail={
                  <>
                    {region && `${region} · `}Heard <Time value={heardAt} /> ·{" "}
                    {backlogBytes ? `${size(backlogBytes)} of` : "no"} clicks waiting
                  </>
                }
              >
                <Status tone={silent ? "bad" : "good"}>{silent ? "Silent" : "Reporting"}</Status>
              </Row>
            ))}
          </Rows>
        )
      }
    </QueryState>
  );
}
