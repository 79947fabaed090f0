import { Area, Bar, CartesianGrid, ComposedChart, Tooltip, XAxis, YAxis } from "recharts";
import type { ClickInterval } from "@/api/graphql";
import { count } from "@/components/text";
import classes from "./analytics.module.css";
import type { Stats } from "./operations";

const day = { month: "short", day: "numeric" } as const;
const hour = { hour: "numeric", minute: "2-digit" } as const;

const formats: Record<ClickInterval, Record<"tick" | "full", Intl.DateTimeFormatOptions>> = {
  HOUR: { tick: hour, full: { weekday: "short", ...day, ...hour, timeZoneName: "short" } },
  DAY: { tick: day, full: { dateStyle: "full" } },
  MONTH: { tick: { month: "short", year: "numeric" }, full: { month: "long", year: "numeric" } },
};

const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 });
const axis = { axisLine: false, tickLine: false, tick: { fill: "var(--mantine-color-dimmed)", fontSize: 12 } };

type Props = { series: Stats["series"]; by: ClickInterval; timeZone: string };

export default function ClickChart({ series, by, timeZone }: Props) {
  const hoursOfManyDays = by === "HOUR" && series.length > 25;
  const tick = new Intl.DateTimeFormat(undefined, { ...formats[by].tick, ...(hoursOfManyDays && day), timeZone });
  const full = new Intl.DateTimeFormat(undefined, { ...formats[by].full, timeZone });
  // What is still to come is left blank, so that it does not read as a fall to nothing.
  const points = series.map(({ at, clicks }) => ({ at, clicks: clicks || (Date.parse(at) > Date.now() ? null : 0) }));
  const asBars = by === "MONTH" || points.filter(({ clicks }) => clicks !== null).length < 3;
  return (
    <ComposedChart
      responsive
      width="100%"
      height="100%"
      data={points}
      margin={{ top: 8, right: 8 }}
      aria-label={`Clicks by ${by.toLowerCase()}`}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" strokeDasharray="3 4" />
      <XAxis {...axis} dataKey="at" minTickGap={36} tickMargin={8} tickFormatter={(at) => tick.format(new Date(at))} />
      <YAxis {...axis} width={44} allowDecimals={false} tickFormatter={(clicks) => compact.format(clicks)} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: "var(--mantine-color-dimmed)" }}
        content={({ payload: [point] }) =>
          point && (
            <div className={classes.tip} role="status">
              <div className={classes.aside}>{full.format(new Date(point.payload.at))}</div>
              <b>{count(point.payload.clicks, "click")}</b>
            </div>
          )
        }
      />
      {asBars ? (
        <Bar dataKey="clicks" fill="var(--chart)" maxBarSize={48} radius={[4, 4, 0, 0]} isAnimationActive={false} />
      ) : (
        <Area
          dataKey="clicks"
          stroke="var(--chart)"
          strokeWidth={2}
          fill="var(--chart)"
          fillOpacity={0.12}
          isAnimationActive={false}
        />
      )}
    </ComposedChart>
  );
}
