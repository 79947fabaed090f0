import { Text } from "@mantine/core";
import { Figure } from "@/components/Figure";
import { count } from "@/components/text";
import classes from "./analytics.module.css";
import { percent } from "./format";
import type { Stats } from "./operations";

export function Headline({ stats: { clicks, scans, estimatedVisitors, botClicks, previous } }: { stats: Stats }) {
  return (
    <div className={classes.headline}>
      <Figure label="Clicks" detail={previous ? <Change now={clicks} before={previous.clicks} /> : "By people"}>
        {clicks.toLocaleString()}
      </Figure>
      <Figure
        label="Visitors (estimate)"
        detail={previous ? <Change now={estimatedVisitors} before={previous.estimatedVisitors} /> : "Usually within 2%"}
      >
        {estimatedVisitors > 0 && "≈ "}
        {estimatedVisitors.toLocaleString()}
      </Figure>
      <Figure label="QR scans" detail={`${percent(scans && scans / clicks)} of the clicks`}>
        {scans.toLocaleString()}
      </Figure>
      <Figure label="Bot share" detail={`${count(botClicks, "request")}, not counted as clicks`}>
        {percent(botClicks && botClicks / (botClicks + clicks))}
      </Figure>
    </div>
  );
}

function Change({ now, before }: { now: number; before: number }) {
  if (before === 0) return "None in the period before";
  if (now === before) return "Same as the period before";
  const rose = now > before;
  return (
    <span title={`${before.toLocaleString()} in the period before`}>
      <Text span inherit fw={550} c={rose ? "var(--good)" : "var(--mantine-color-error)"}>
        {rose ? "↑" : "↓"} {percent(Math.abs(now - before) / before)}
      </Text>{" "}
      on the period before
    </span>
  );
}
