import type { graphql } from "@/api/graphql";
import type { Tone } from "@/components/Notice";
import { refuseHalfTyped, toInstant, toTyped } from "@/components/times";

export type Schedule = {
  startsAt: string | null;
  switchesAt: string | null;
  laterUrls: string[];
  endsAt: string | null;
  endedUrl: string;
};

/** A schedule as its fields hold it. An error finds its field only in a list of objects. */
export type ScheduleValues = ReturnType<typeof valuesOf>;

export function valuesOf({ startsAt, switchesAt, laterUrls, endsAt, endedUrl }: Schedule) {
  return {
    startsAt: toTyped(startsAt, "start"),
    switchesAt: toTyped(switchesAt, "start"),
    laterUrls: laterUrls.map((url) => ({ url })),
    endsAt: toTyped(endsAt, "end"),
    endedUrl,
  };
}

export const noSchedule = valuesOf({ startsAt: null, switchesAt: null, laterUrls: [""], endsAt: null, endedUrl: "" });

export function inputOf(values: ScheduleValues): ReturnType<typeof graphql.scalar<"ScheduleInput">> {
  return {
    startsAt: toInstant(values.startsAt, "start"),
    switchesAt: toInstant(values.switchesAt, "start"),
    laterUrls: values.laterUrls.map(({ url }) => url),
    endsAt: toInstant(values.endsAt, "end"),
    endedUrl: values.endedUrl,
  };
}

export function refuseUnfinished({ startsAt, switchesAt, endsAt }: ScheduleValues) {
  return refuseHalfTyped({
    "schedule.startsAt": startsAt,
    "schedule.switchesAt": switchesAt,
    "schedule.endsAt": endsAt,
  });
}

export function stateOf({ startsAt, endsAt }: Pick<Schedule, "startsAt" | "endsAt">): { tone: Tone; label: string } {
  if (endsAt && Date.parse(endsAt) <= Date.now()) return { tone: "plain", label: "Ended" };
  if (startsAt && Date.parse(startsAt) > Date.now()) return { tone: "warn", label: "Not started" };
  return { tone: "good", label: "Running" };
}
