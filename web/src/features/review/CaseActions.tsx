import { Button, type ButtonProps, Group, Kbd, Text } from "@mantine/core";
import { useHotkeys } from "@mantine/hooks";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import type { BlockReason } from "@/api/graphql";
import { Dialog, DialogForm } from "@/components/Dialog";
import { count } from "@/components/text";
import { useAction } from "@/components/useAction";
import { ReasonField } from "@/features/abuse/fields";
import { type CaseAction, caseActions, type QueueView } from "./labels";
import { type Case, CaseClaim, CaseDecide, CaseRelease, Cases } from "./operations";
import { caseTitle, NoteField } from "./parts";
import classes from "./review.module.css";

/** What can be done about a case, each with its key. A decision asks first, and then opens the next case. */
export function CaseActions({ item, view }: { item: Case; view: QueueView }) {
  const { id, claimedBy, claimedByMe, closedAt } = item;
  const [chosen, choose] = useState<CaseAction>();
  const close = () => choose(undefined);
  const openNext = useOpenNext(id, view);
  const claim = useAction(async () => (await send(CaseClaim, { id })).caseClaim, "The case is yours for 30 minutes");
  const release = useAction(async () => (await send(CaseRelease, { id })).caseRelease, "Case released");
  const taken = !!claimedBy && !claimedByMe;
  const listening = !chosen;

  return (
    <Group gap="xs" justify="space-between">
      <Group gap="xs">
        {item.actions.map((action) => (
          <KeyButton
            key={action}
            hotkey={caseActions[action].key}
            listening={listening}
            disabled={taken}
            onPress={() => choose(action)}
          >
            {caseActions[action].label}
          </KeyButton>
        ))}
      </Group>
      <Group gap="xs">
        {!closedAt && (
          <KeyButton
            hotkey="C"
            listening={listening}
            disabled={taken}
            onPress={() => (claimedByMe ? release : claim).mutate()}
          >
            {claimedByMe ? "Release" : "Claim"}
          </KeyButton>
        )}
        <KeyButton hotkey="N" listening={listening} onPress={openNext}>
          Next
        </KeyButton>
      </Group>
      {chosen && (
        <Dialog opened onClose={close} title={`${caseActions[chosen].label}: ${caseTitle(item)}`}>
          <Decision item={item} action={chosen} close={close} onDecided={openNext} />
        </Dialog>
      )}
    </Group>
  );
}

/** Opens the next case that nobody else has claimed, or the queue where there is none. */
function useOpenNext(id: string, view: QueueView) {
  const navigate = useNavigate();
  return async () => {
    // If the queue cannot be read, its own screen says why.
    const queue = await send(Cases, view).then(
      ({ cases }) => cases.nodes,
      () => [],
    );
    const following = queue.slice(queue.findIndex((item) => item.id === id) + 1);
    const next = following.find(({ claimedBy, claimedByMe, closedAt }) => closedAt || !claimedBy || claimedByMe);
    if (next) await navigate({ to: "/review/cases/$caseId", params: { caseId: next.id }, search: view });
    else await navigate({ to: "/review/cases", search: view });
  };
}

type KeyButtonProps = ButtonProps & { hotkey: string; listening: boolean; onPress: () => void };

function KeyButton({ hotkey, listening, onPress, ...props }: KeyButtonProps) {
  useHotkeys(listening && !props.disabled ? [[hotkey, onPress]] : []);
  return (
    <Button variant="default" px="sm" aria-keyshortcuts={hotkey} onClick={onPress} {...props}>
      {props.children}
      <Kbd size="xs" ml={8} className={classes.keys} aria-hidden>
        {hotkey}
      </Kbd>
    </Button>
  );
}

function consequence({ link, heldEntry, tenantName, file }: Case, action: CaseAction) {
  switch (action) {
    case "BLOCK":
      if (heldEntry) return `This blocks the ${count(file.relatedCount, "link")} that the entry matches.`;
      return link?.blockReason ? "The link stays blocked." : "The link stops redirecting, and its owner is told.";
    case "DISMISS":
      return link?.blockReason
        ? "The case closes, and the link stays blocked."
        : "The case closes, and nothing changes.";
    case "REINSTATE":
      return link?.blockReason
        ? "The block is lifted, and the same evidence will not block the link again."
        : `The suspension of ${tenantName} is lifted.`;
    case "SUSPEND":
      return `All links and keys of ${tenantName} stop working.`;
    case "TRUST":
      return `${tenantName} will have no daily limit, and can make private links.`;
  }
}

type DecisionProps = { item: Case; action: CaseAction; close: () => void; onDecided: () => unknown };

function Decision({ item, action, close, onDecided }: DecisionProps) {
  const { label, done, danger } = caseActions[action];
  const needsReason = action === "BLOCK" && !item.heldEntry && !item.link?.blockReason;
  async function decide({ reason, note }: { reason: BlockReason; note: string }) {
    const input = { action, reason: needsReason ? reason : null, note };
    return (await send(CaseDecide, { id: item.id, input })).caseDecide;
  }
  return (
    <DialogForm
      initialValues={{ reason: "PHISHING" as BlockReason, note: "" }}
      submit={decide}
      onSuccess={onDecided}
      action={label}
      done={({ summary }) => `${done}. ${summary}`}
      danger={danger}
      close={close}
    >
      {(form) => (
        <>
          <Text>{consequence(item, action)}</Text>
          {needsReason && <ReasonField description="Visitors are told." {...form.field("reason")} />}
          <NoteField description="Optional, for other staff. Enter confirms." data-autofocus {...form.field("note")} />
        </>
      )}
    </DialogForm>
  );
}
