import { Text } from "@mantine/core";
import { Activity } from "lucide-react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";

const Probes = graphql(`query Probes { probes { at address step seconds boundSeconds ok problem } }`);

const steps = { CREATE: "New link", EDIT: "New destination", EXPIRY: "Expiry", STOP: "Deactivation" };

export default function ProbesPage() {
  const query = useGraphQuery(Probes, {}, { refetchInterval: 30_000 });
  return (
    <Page
      title="Probes"
      description="How long changes to a real link took to reach visitors, against what is promised."
    >
      <QueryState query={query}>
        {({ probes }) =>
          probes.length === 0 ? (
            <Empty icon={<Activity />} title="No probes yet">
              Each address in WAYPOST_PROBE_URLS is probed on a schedule, and the timings appear here.
            </Empty>
          ) : (
            <Rows label="Probes">
              {probes.map(({ at, address, step, seconds, boundSeconds, ok, problem }) => (
                <Row
                  key={`${at} ${address} ${step}`}
                  title={steps[step]}
                  detail={
                    <>
                      <Time value={at} precise /> · {address}
                      {problem && ` · ${problem}`}
                    </>
                  }
                >
                  <Text c="dimmed" fz={13}>
                    {seconds.toFixed(3)} s of {boundSeconds} s
                  </Text>
                  <Status tone={ok ? "good" : "bad"}>{ok ? "In time" : "Missed"}</Status>
                </Row>
              ))}
            </Rows>
          )
        }
      </QueryState>
    </Page>
  );
}
