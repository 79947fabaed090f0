import { count } from "@/components/text";

const [width, height] = [72, 24];

/** Clicks on each of the last days, today last. There are none while statistics are unavailable. */
export function Sparkline({ days }: { days: number[] }) {
  if (days.length === 0) return null;
  const peak = Math.max(1, ...days);
  const total = days.reduce((sum, clicks) => sum + clicks, 0);
  const line = days
    .map((clicks, index) => `${(width * index) / (days.length - 1)},${height - 1 - ((height - 2) * clicks) / peak}`)
    .join(" ");
  const color = total > 0 ? "var(--chart)" : "var(--line)";
  return (
    <svg
      width={width}
      height={height}
      role="img"
      aria-label={`${count(total, "click")} in the last ${days.length} days`}
    >
      <polygon points={`0,${height} ${line} ${width},${height}`} fill={color} opacity={0.12} />
      <polyline points={line} fill="none" stroke={color} strokeWidth={1.5} strokeLinejoin="round" />
    </svg>
  );
}
