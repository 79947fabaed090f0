/** What a comma or semicolon with no space after it is taken for. A URL may hold one, so only the person can say. */
export type Commas = "columns" | "url";

const header = /^(long[ _]?)?(url|destination)\s*([,;\t]|$)/i;

export const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line, place) => line && !(place === 0 && header.test(line)));

/** The mark in a line that could be read either way, if it has one. */
const bareMark = (line: string) => (line.includes("\t") || line.includes(", ") ? undefined : /[,;]/.exec(line)?.[0]);

export const hasBareComma = (line: string) => bareMark(line) !== undefined;

const anotherUrl = /^(https?:\/\/|www\.|[^/]+\.[a-z]{2,}\/|.+\.(com|org|net)$)/i;

/** A line's link, or why it cannot be one. */
export function parseLine(line: string, commas?: Commas) {
  if (line.startsWith('"')) return { problem: "has quoted cells. Bring a CSV file in with Import." };
  const mark = commas === "columns" ? bareMark(line) : undefined;
  const separator = line.includes("\t") ? "\t" : (mark ?? ", ");
  const [url = "", alias = "", ...title] = line
    .split(separator)
    .map((column, place) => (place < 2 ? column.trim() : column));
  // One answer covers every line, and a query is where such a mark most often belongs.
  if (mark && url.includes("?"))
    return {
      problem: `may have “${mark}” in its query. Part its columns with a comma and a space, or add it by itself.`,
    };
  // Only in a query can a second address be part of the first.
  if (anotherUrl.test(alias) || /\s(https?:\/\/|www\.)|^[^?]*[,;|]https?:\/\//i.test(url))
    return { problem: "has two URLs. Put each on a line of its own." };
  if (/\s/.test(url)) return { problem: "has a space in its URL. Write that as %20, or put a comma before an alias." };
  return { link: { url, alias: alias || null, title: title.join(separator).trim() || null } };
}
