/** What a comma with no space after it is taken for. A URL may hold one, so only the person can say. */
export type Commas = "columns" | "url";

export const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** Whether a line could be read either way. */
export const hasBareComma = (line: string) => !line.includes("\t") && !line.includes(", ") && line.includes(",");

const anotherUrl = /^(https?:\/\/|www\.|[^/]+\.[a-z]{2,}\/|.+\.(com|org|net)$)/i;

/** A line's link, or why it cannot be one. */
export function parseLine(line: string, commas?: Commas) {
  const separator = line.includes("\t") ? "\t" : commas === "columns" && hasBareComma(line) ? "," : ", ";
  const [url = "", alias = "", ...title] = line
    .split(separator)
    .map((column, place) => (place < 2 ? column.trim() : column));
  // Only in a query can a second address be part of the first.
  if (anotherUrl.test(alias) || /\s(https?:\/\/|www\.)|^[^?]*[,;|]https?:\/\//i.test(url))
    return { problem: "has two URLs. Put each on a line of its own." };
  if (/\s/.test(url)) return { problem: "has a space in its URL. Write that as %20, or put a comma before an alias." };
  return { link: { url, alias: alias || null, title: title.join(separator).trim() || null } };
}
