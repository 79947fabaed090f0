import punycode from "punycode/punycode.js";
import { withoutScheme } from "./text";

/** What cannot be seen stays escaped, but for the joiner within an emoji. */
const unseen = /[\s\p{C}]/u;

function decoded(escaped: string) {
  try {
    const text = decodeURIComponent(escaped);
    return unseen.test(text.replaceAll("\u200d", "")) ? escaped : text;
  } catch {
    return escaped;
  }
}

/** A short URL as people write it: its host and its code in their own scripts. Browsers take it as the same. */
export function readable(shortUrl: string) {
  return shortUrl
    .replace(/(?<=^https?:\/\/)[^/:]+/, (host) => punycode.toUnicode(host))
    .replace(/(?:%[89a-f][\da-f])+/gi, decoded);
}

export const shortName = (shortUrl: string) => withoutScheme(readable(shortUrl));
