import { Text } from "@mantine/core";
import type { ReactNode } from "react";
import { type Amount, formatAmount } from "@/components/amounts";
import { Notice, Status } from "@/components/Notice";
import { count } from "@/components/text";
import classes from "../links.module.css";
import type { BulkPayload } from "./operations";

export type Report = {
  /** What was done, such as "Tagged". */
  verb: string;
  /** What to call each result. */
  names: string[];
  results: BulkPayload["results"];
  charged?: Amount | null;
};

/** What became of each item of a bulk call, failures first. */
export function BulkReport({ verb, names, results, charged, action }: Report & { action?: ReactNode }) {
  const items = results.map((result, place) => ({ ...result, place }));
  const failed = items.filter(({ code }) => code);
  const done = items.filter(({ code }) => !code);
  return (
    <Notice tone={failed.length > 0 ? "warn" : "good"} action={action}>
      <Text fw={550} role="status">
        {verb} {failed.length > 0 && `${done.length} of `}
        {count(items.length, "link")}
        {charged && charged.amount > 0 && ` for ${formatAmount(charged)}`}
      </Text>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it. */}
      <ul className={classes.outcomes} aria-label="Results" tabIndex={0}>
        {[...failed, ...done].map(({ place, code, message }) => (
          <li key={place}>
            <Status tone={code ? "bad" : "good"}>{code ? "Failed" : verb}</Status>{" "}
            <Text span>
              {names[place]}
              {message && ` — ${message}`}
            </Text>
          </li>
        ))}
      </ul>
    </Notice>
  );
}
