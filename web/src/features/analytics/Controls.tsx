import { Button, Group, NativeSelect, SegmentedControl, TextInput } from "@mantine/core";
import { CalendarDays, X } from "lucide-react";
import { useState } from "react";
import { keyIn, optionsOf } from "@/components/text";
import { dimensions } from "./dimensions";
import { metrics } from "./metrics";
import { type Days, defaultPreset, intervals, intervalsFor, isDay, presets } from "./range";
import { useNameOf } from "./routes";
import { type Question, useStatsView } from "./view";

export function RangePicker({ days, today }: { days?: Days; today: string }) {
  const { view, change } = useStatsView();
  function choose(value: string) {
    const range = keyIn(presets, value);
    const custom = range ? undefined : (days ?? presets["30d"].days(today));
    change({ range, first: custom?.first, last: custom?.last, by: undefined });
  }
  return (
    <>
      <NativeSelect
        aria-label="Range"
        leftSection={<CalendarDays />}
        leftSectionPointerEvents="none"
        data={[...optionsOf(presets), { value: "custom", label: "Custom days" }]}
        value={view.first ? "custom" : (view.range ?? defaultPreset)}
        onChange={({ target }) => choose(target.value)}
      />
      {view.first && days && (
        <CustomDays key={`${days.first} ${days.last}`} days={days} today={today} onApply={change} />
      )}
    </>
  );
}

function CustomDays({ days, today, onApply }: { days: Days; today: string; onApply: (days: Days) => void }) {
  const [{ first, last }, setDraft] = useState(days);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onApply({ first, last });
      }}
    >
      <Group gap="xs">
        <TextInput
          type="date"
          aria-label="First day"
          required
          min="2000-01-01"
          max={isDay(last) ? last : today}
          value={first}
          onChange={({ target }) => setDraft({ first: target.value, last })}
        />
        <TextInput
          type="date"
          aria-label="Last day"
          required
          max={today}
          value={last}
          onChange={({ target }) => setDraft({ first, last: target.value })}
        />
        {(first !== days.first || last !== days.last) && <Button type="submit">Apply</Button>}
      </Group>
    </form>
  );
}

export function MetricPicker() {
  const { view, change } = useStatsView();
  return (
    <SegmentedControl
      aria-label="Metric"
      size="xs"
      data={[{ value: "", label: "Clicks" }, ...optionsOf(metrics)]}
      value={view.metric ?? ""}
      onChange={(value) => change({ metric: keyIn(metrics, value) })}
    />
  );
}

export function IntervalPicker({ days, by }: Question) {
  const { change } = useStatsView();
  const steps = intervalsFor(days);
  return (
    <SegmentedControl
      aria-label="Step"
      size="xs"
      data={optionsOf(intervals).map((option) => ({ ...option, disabled: !steps.includes(option.value) }))}
      value={by}
      onChange={(value) => change({ by: keyIn(intervals, value) })}
    />
  );
}

export function FilterChips() {
  const { view, change, toggle } = useStatsView();
  const nameOf = useNameOf();
  if (!view.filter) return null;
  return (
    <Group gap={6} role="group" aria-label="Filters">
      {view.filter.map(({ by, value }) => {
        const text = `${dimensions[by].label}: ${nameOf(by, value)}`;
        return (
          <Button
            key={`${by} ${value}`}
            variant="light"
            size="xs"
            radius="xl"
            maw="100%"
            rightSection={<X />}
            aria-label={`Remove ${text}`}
            onClick={() => toggle({ by, value })}
          >
            {text}
          </Button>
        );
      })}
      <Button variant="subtle" color="gray" c="dimmed" size="xs" onClick={() => change({ filter: undefined })}>
        Clear filters
      </Button>
    </Group>
  );
}
