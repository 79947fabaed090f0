const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const relative = new Intl.RelativeTimeFormat("en");

function roughly(date: Date) {
  const minutes = Math.round((date.getTime() - Date.now()) / 60_000);
  const hours = Math.round(minutes / 60);
  const days = Math.round(hours / 24);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return relative.format(minutes, "minute");
  if (Math.abs(hours) < 24) return relative.format(hours, "hour");
  return Math.abs(days) <= 14 ? relative.format(days, "day") : day.format(date);
}

/** An instant in the reader's time zone: relative if it is near, unless `precise`. */
export function Time({ value, precise }: { value: string; precise?: boolean }) {
  const date = new Date(value);
  return (
    <time dateTime={value} title={exact.format(date)}>
      {precise ? exact.format(date) : roughly(date)}
    </time>
  );
}
