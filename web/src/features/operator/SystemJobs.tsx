import { Button, Paper, Table, Text } from "@mantine/core";
import { CircleCheck } from "lucide-react";
import { useSend } from "@/api/client";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Status } from "@/components/Notice";
import { Empty, QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { useAction } from "@/components/useAction";
import { duration, live } from "./system";

const JobQueues = graphql(`query JobQueues { jobQueues { name waiting running failed oldestWaitingSeconds } }`);
const Failures = graphql(`
  query Failures { failedJobs { id kind attempts maxAttempts failedAt error nextAttemptAt requestId } }
`);
const RetryJob = graphql(`mutation RetryJob($id: ID!) { jobRetry(id: $id) { userErrors { code field message } } }`);

export function Queues() {
  const query = useGraphQuery(JobQueues, {}, live);
  return (
    <QueryState query={query}>
      {({ jobQueues }) => (
        <Paper withBorder px={{ base: 4, sm: "sm" }} py={4}>
          <Table aria-label="Queues" fz={13} horizontalSpacing={4} ta="right">
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Queue</Table.Th>
                {["Waiting", "Oldest", "Running", "Failed"].map((heading) => (
                  <Table.Th key={heading} ta="right">
                    {heading}
                  </Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {jobQueues.map(({ name, waiting, running, failed, oldestWaitingSeconds }) => (
                <Table.Tr key={name}>
                  <Table.Th scope="row" fw={500} style={{ overflowWrap: "anywhere" }}>
                    {name}
                  </Table.Th>
                  <Table.Td>{waiting.toLocaleString()}</Table.Td>
                  <Table.Td>{waiting ? duration(oldestWaitingSeconds) : "–"}</Table.Td>
                  <Table.Td>{running.toLocaleString()}</Table.Td>
                  <Table.Td>{failed.toLocaleString()}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Paper>
      )}
    </QueryState>
  );
}

export function FailedJobs() {
  const query = useGraphQuery(Failures, {}, live);
  const send = useSend();
  const retry = useAction(async (id: string) => (await send(RetryJob, { id })).jobRetry, "The job will run again now.");
  return (
    <QueryState query={query}>
      {({ failedJobs }) =>
        failedJobs.length === 0 ? (
          <Empty icon={<CircleCheck />} title="No failed jobs">
            One that fails is listed here with its error, and can be run again.
          </Empty>
        ) : (
          <Rows label="Failed jobs">
            {failedJobs.map(({ id, kind, attempts, maxAttempts, failedAt, error, nextAttemptAt, requestId }) => (
              <Row
                key={id}
                title={kind}
                detail={
                  <>
                    <Text ff="monospace" fz={12} my={2}>
                      {error}
                    </Text>
                    Attempt {attempts} of {maxAttempts} failed <Time value={failedAt} />
                    {nextAttemptAt && (
                      <>
                        {" · next "}
                        <Time value={nextAttemptAt} precise />
                      </>
                    )}
                    {requestId && ` · request ${requestId}`}
                  </>
                }
              >
                <Status tone={nextAttemptAt ? "warn" : "bad"}>{nextAttemptAt ? "Will retry" : "Gave up"}</Status>
                <Button
                  variant="default"
                  size="xs"
                  loading={retry.isPending && retry.variables === id}
                  onClick={() => retry.mutate(id)}
                >
                  Retry now
                </Button>
              </Row>
            ))}
          </Rows>
        )
      }
    </QueryState>
  );
}
