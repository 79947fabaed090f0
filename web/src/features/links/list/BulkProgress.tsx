import { Button, CloseButton, Progress, Text } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useSend, useTenantId } from "@/api/client";
import { graphQuery, readAgain } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { shortName } from "@/components/shortUrls";
import { count } from "@/components/text";
import { useAction } from "@/components/useAction";
import { Outcomes } from "./Outcomes";
import { type BulkChange, OneBulkChange, ReplacementUndo } from "./operations";

export type Started = { change: BulkChange /** Such as "Tagged". */; verb: string; canUndo?: boolean };

type Props = Started & { onReplaced: (started?: Started) => void };

/** Follows a change to many links until it is finished, and names those that it left. */
export function BulkProgress({ change, verb, canUndo, onReplaced }: Props) {
  const send = useSend();
  const undo = useAction(async () => {
    const payload = (await send(ReplacementUndo, { id: change.id })).replacementUndo;
    if (payload.change) onReplaced({ change: payload.change, verb: "Put back" });
    return payload;
  }, "Undoing");
  const { data, error } = useQuery({
    ...graphQuery(OneBulkChange, { id: change.id }, useTenantId()),
    enabled: !change.finished,
    refetchInterval: ({ state }) => !state.data?.bulkChange?.finished && 700,
  });
  const { total, done, failed, failures, finished } = data?.bulkChange ?? change;
  useDidUpdate(() => void readAgain(["links", "link", "tags", "usage", "auditLog"]), [finished]);
  return (
    <Notice
      tone={failed > 0 ? "warn" : finished ? "good" : "plain"}
      action={<CloseButton aria-label="Dismiss results" mb="auto" onClick={() => onReplaced()} />}
    >
      <Text fw={550} role="status">
        {verb} {done < total && `${done.toLocaleString()} of `}
        {count(total, "link")}
        {!finished && " so far. It goes on if you leave."}
      </Text>
      {!finished && <Progress aria-label="Links tried" value={(100 * (done + failed)) / total} mt={6} />}
      {canUndo && finished && done > 0 && (
        <Button variant="default" size="xs" mt={6} loading={undo.isPending} onClick={() => undo.mutate()}>
          Undo
        </Button>
      )}
      {error && <Text>{error.message}</Text>}
      {failed > 0 && (
        <Outcomes items={failures.map(({ shortUrl, message }) => ({ name: shortName(shortUrl), problem: message }))} />
      )}
      {failed > failures.length && <Text>And {(failed - failures.length).toLocaleString()} more that failed.</Text>}
    </Notice>
  );
}
