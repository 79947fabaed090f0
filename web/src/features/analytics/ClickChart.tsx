import { Area, Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from "recharts";
import type { ClickInterval } from "@/api/graphql";
import { count } from "@/components/text";
import classes from "./analytics.module.css";
import { type Metric, metrics, roundTicks } from "./metrics";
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

type Charted = Pick<Stats, "series" | "measure">;
type Props = { stats: Charted & { previous: Charted | null }; metric?: Metric; by: ClickInterval; timeZone: string };

/** Each step's figure. One that is still to come or is no longer known is null, so that it does not read as zero. */
function stepsOf({ series, measure }: Charted) {
  const measured = new Map(measure?.map(({ at, value }) => [at, value]));
  return series.map(({ at, clicks }) => {
    const value = measure ? (measured.get(at) ?? null) : clicks;
    return { at, value: !value && Date.parse(at) > Date.now() ? null : value };
  });
}

export default function ClickChart({ stats, metric, by, timeZone }: Props) {
  const { series, previous } = stats;
  const { label, noun } = metric ? metrics[metric] : { label: "Clicks", noun: "click" };
  const hoursOfManyDays = by === "HOUR" && series.length > 25;
  const tick = new Intl.DateTimeFormat(undefined, { ...formats[by].tick, ...(hoursOfManyDays && day), timeZone });
  const full = new Intl.DateTimeFormat(undefined, { ...formats[by].full, timeZone });
  const earlier = previous ? stepsOf(previous) : [];
  const points = stepsOf(stats).map((step, place) => ({
    ...step,
    before: earlier[place]?.value,
    beforeAt: earlier[place]?.at,
  }));
  const asBars = by === "MONTH" || points.filter(({ value }) => value !== null).length < 3;
  const ticks = roundTicks(Math.max(...points.flatMap(({ value, before }) => [value ?? 0, before ?? 0])));
  return (
    <ComposedChart
      responsive
      width="100%"
      height="100%"
      data={points}
      margin={{ top: 8, right: 8 }}
      aria-label={`${label} by ${by.toLowerCase()}`}
    >
      <CartesianGrid vertical={false} stroke="var(--line)" strokeDasharray="3 4" />
      <XAxis {...axis} dataKey="at" minTickGap={36} tickMargin={8} tickFormatter={(at) => tick.format(new Date(at))} />
      <YAxis
        {...axis}
        width={44}
        ticks={ticks}
        interval={0}
        domain={[0, ticks.at(-1) ?? 1]}
        tickFormatter={(value) => compact.format(value)}
      />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: "var(--mantine-color-dimmed)" }}
        content={({ payload: [point] }) =>
          point && (
            <div className={classes.tip} role="status">
              <div className={classes.aside}>{full.format(new Date(point.payload.at))}</div>
              {point.payload.value !== null && <b>{count(point.payload.value, noun)}</b>}
              {typeof point.payload.before === "number" && (
                <div className={classes.aside}>
                  {count(point.payload.before, noun)} on {tick.format(new Date(point.payload.beforeAt))}
                </div>
              )}
            </div>
          )
        }
      />
      <Line
        dataKey="before"
        className="period-before"
        stroke="var(--mantine-color-dimmed)"
        strokeDasharray="4 4"
        dot={asBars}
        isAnimationActive={false}
      />
      {asBars ? (
        <Bar dataKey="value" fill="var(--chart)" maxBarSize={48} radius={[4, 4, 0, 0]} isAnimationActive={false} />
      ) : (
        <Area
          dataKey="value"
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
