import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ClickDimension, ClickInterval } from "@/api/graphql";
import { keyIn, searchText } from "@/components/text";
import { dimensions } from "./dimensions";
import { type Metric, metrics } from "./metrics";
import { defaultPreset, intervals, intervalsFor, isDay, type Preset, presets, todayIn } from "./range";

export type Condition = { by: ClickDimension; value: string | null };

/** What the dashboard shows. It lives in the address, so it can be bookmarked and shared. */
export type StatsView = {
  range?: Preset;
  first?: string;
  last?: string;
  by?: ClickInterval;
  metric?: Metric;
  filter?: Condition[];
  domain?: string;
  tag?: string;
};

const maxConditions = 20;

export function parseStatsView({
  range,
  first,
  last,
  by,
  metric,
  filter,
  domain,
  tag,
}: Record<string, unknown>): StatsView {
  const custom = isDay(first) && isDay(last) && first <= last;
  const conditions = (Array.isArray(filter) ? filter : []).flatMap((item): Condition[] => {
    const by = keyIn(dimensions, item?.by);
    return by ? [{ by, value: typeof item.value === "string" ? item.value : null }] : [];
  });
  return {
    range: custom ? undefined : keyIn(presets, range),
    first: custom ? first : undefined,
    last: custom ? last : undefined,
    by: keyIn(intervals, by),
    metric: keyIn(metrics, metric),
    filter: conditions.length > 0 ? conditions.slice(-maxConditions) : undefined,
    domain: typeof domain === "string" && domain ? domain : undefined,
    tag: searchText(tag),
  };
}

/** The arguments with which to ask for a view, as of now. */
export function questionOf({ range = defaultPreset, first, last, by, filter }: StatsView, timeZone: string) {
  const days = first && last ? { first, last } : presets[range].days(todayIn(timeZone));
  const steps = intervalsFor(days);
  return { days, filter, by: by && steps.includes(by) ? by : steps[0] };
}

export type Question = ReturnType<typeof questionOf>;

export type ChartQuestion = Question & { metric?: Metric; measured: boolean };

export function useStatsView() {
  const view = parseStatsView(useSearch({ strict: false }));
  const navigate = useNavigate();
  const change = (patch: StatsView) =>
    navigate({ to: ".", search: parseStatsView({ ...view, ...patch }), resetScroll: false });
  const filter = view.filter ?? [];
  const others = ({ by, value }: Condition) => filter.filter((other) => other.by !== by || other.value !== value);
  const has = (condition: Condition) => others(condition).length < filter.length;
  const toggle = (condition: Condition) =>
    change({ filter: has(condition) ? others(condition) : [...filter, condition] });
  return { view, change, has, toggle };
}
