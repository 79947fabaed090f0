/** "1 click", "2,048 clicks". */
export function count(n: number, noun: string) {
  return `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
}

export function withoutScheme(url: string) {
  return url.replace(/^https?:\/\//, "");
}

/** A select's options, from a table that has an entry for each value of an enum. */
export function optionsOf<Value extends string>(table: Record<Value, { label: string }>) {
  return (Object.keys(table) as Value[]).map((value) => ({ value, label: table[value].label }));
}

/** The value, if it is one of the table's keys. */
export function keyIn<Key extends string>(table: Record<Key, unknown>, value: unknown) {
  return typeof value === "string" && Object.hasOwn(table, value) ? (value as Key) : undefined;
}

/** Text from the address, where the router reads `?q=2027` as a number. */
export function searchText(value: unknown) {
  return value === undefined || value === "" ? undefined : String(value);
}
