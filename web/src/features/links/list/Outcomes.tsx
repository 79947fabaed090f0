import { Text } from "@mantine/core";
import { Status } from "@/components/Notice";
import classes from "./list.module.css";

export type Outcome = { name: string; problem: string | null };

/** What became of each link, failures first. */
export function Outcomes({ items }: { items: Outcome[] }) {
  const ordered = items
    .map((item, place) => ({ ...item, place }))
    .toSorted((a, b) => Number(!a.problem) - Number(!b.problem));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it.
    <ul className={classes.outcomes} aria-label="Results" tabIndex={0}>
      {ordered.map(({ place, name, problem }) => (
        <li key={place}>
          <Status tone={problem ? "bad" : "good"}>{problem ? "Failed" : "Created"}</Status>{" "}
          <Text span>
            {name}
            {problem && ` — ${problem}`}
          </Text>
        </li>
      ))}
    </ul>
  );
}
