import { Progress, Switch, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { send } from "@/api/client";
import { graphql, Problem, type ResultOf } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { ConfirmButton } from "@/components/Dialog";
import { Status } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { Row, Rows } from "@/components/Rows";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { useAction } from "@/components/useAction";
import { blockReasons } from "@/features/abuse/reasons";
import { WaveSearch } from "./WaveSearch";

const Waves = graphql(
  `query Waves { untrustedPaused waves { id at description reason count reviewer state total remaining reinstated leftBlocked } }`,
);

const WaveUndo = graphql(
  `mutation WaveUndo($id: ID!) { waveUndo(id: $id, wait: false) { userErrors { ...Problem } } }`,
  [Problem],
);

const UntrustedPause = graphql(
  `mutation UntrustedPause($paused: Boolean!) { untrustedPause(paused: $paused) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function WavesPage() {
  const query = useQuery({
    ...graphQuery(Waves, {}),
    refetchInterval: ({ state }) => (state.data?.waves.some((wave) => wave.remaining > 0) ? 1000 : 15_000),
  });
  return (
    <Page title="Waves" description="Stop a campaign of many links at once.">
      <QueryState query={query}>
        {({ untrustedPaused, waves }) => (
          <>
            <Pause paused={untrustedPaused} />
            <WaveSearch />
            <Section title="Recent waves">
              {waves.length === 0 ? (
                <Text c="dimmed">None yet.</Text>
              ) : (
                <Rows label="Waves">
                  {waves.map((wave) => (
                    <WaveRow key={wave.id} wave={wave} />
                  ))}
                </Rows>
              )}
            </Section>
          </>
        )}
      </QueryState>
    </Page>
  );
}

function Pause({ paused }: { paused: boolean }) {
  const change = useAction(
    async (wanted: boolean) => (await send(UntrustedPause, { paused: wanted })).untrustedPause,
    "Saved",
  );
  return (
    <Section
      title="Pause untrusted tenants"
      description="While paused, they cannot make or edit links. Their links still redirect."
      actions={
        <Switch
          label="Pause"
          labelPosition="left"
          color="red"
          checked={paused}
          onChange={({ target }) => change.mutate(target.checked)}
        />
      }
    />
  );
}

const states = {
  BLOCKING: { tone: "warn", label: "Blocking" },
  BLOCKED: { tone: "bad", label: "Blocked" },
  UNDOING: { tone: "warn", label: "Undoing" },
  UNDONE: { tone: "plain", label: "Undone" },
} as const;

function WaveRow({ wave }: { wave: ResultOf<typeof Waves>["waves"][number] }) {
  const { state, total, remaining, reinstated, leftBlocked } = wave;
  const partly = state === "UNDONE" && leftBlocked > 0;
  const { tone, label } = partly
    ? ({ tone: "warn", label: reinstated > 0 ? "Partly undone" : "Not undone" } as const)
    : states[state];
  const done = total - remaining;
  const links = count(wave.count, "link");
  return (
    <Row
      title={wave.description}
      detail={
        <>
          {remaining > 0 ? `${done.toLocaleString()} of ${count(total, "link")} done` : links} ·{" "}
          {blockReasons[wave.reason].label} · <Time value={wave.at} />
          {wave.reviewer && ` by ${wave.reviewer}`}
          {state === "BLOCKED" && total > wave.count && (
            <div>
              {count(total - wave.count, "other link")} had been ruled on meanwhile, and{" "}
              {total - wave.count === 1 ? "was" : "were"} left alone.
            </div>
          )}
          {state === "UNDONE" && (
            <div>
              {reinstated.toLocaleString()} reinstated
              {partly &&
                `, and ${leftBlocked.toLocaleString()} left blocked, since an analyst or a list has named them`}
              .
            </div>
          )}
          {remaining > 0 && <Progress aria-label="Links done" value={Math.floor((100 * done) / total)} mt={6} />}
        </>
      }
    >
      <Status tone={tone}>{label}</Status>
      {(state === "BLOCKING" || state === "BLOCKED" || partly) && (
        <ConfirmButton
          label={partly ? "Undo again" : "Undo"}
          title={
            state === "BLOCKING"
              ? "Stop this wave and undo it?"
              : `Reinstate ${partly ? count(leftBlocked, "link") : links}?`
          }
          button={{ size: "xs" }}
          submit={async () => (await send(WaveUndo, { id: wave.id })).waveUndo}
          done="Undoing has begun"
        >
          The links that this wave blocked will redirect again, except any that an analyst has decided on since, or that
          a list still names.
        </ConfirmButton>
      )}
    </Row>
  );
}
