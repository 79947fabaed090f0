import { NativeSelect, Stack, Text } from "@mantine/core";
import type { ComponentProps } from "react";
import classes from "./imports.module.css";

/** By their WHATWG labels, which the browser and the server read alike. */
const encodings = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  "windows-1258": "Vietnamese",
  "windows-874": "Thai",
  shift_jis: "Japanese",
  "euc-jp": "Japanese",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
  macintosh: "Western European on a Mac",
  "iso-8859-2": "Central European",
  "iso-8859-15": "Western European",
  "koi8-r": "Cyrillic",
  "utf-16le": "Unicode",
  "utf-16be": "Unicode",
};

function decode(base64: string, encoding: string) {
  return new TextDecoder(encoding).decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
}

type Props = ComponentProps<typeof NativeSelect> & { undecoded: string[] };

/** A choice of encoding, with some of the file's cells as it would read them. */
export function EncodingField({ undecoded, ...select }: Props) {
  const chosen = String(select.value ?? "");
  const options = Object.entries(encodings).map(([value, script]) => ({ value, label: `${script} (${value})` }));
  // The API takes more labels than are listed.
  if (chosen && !(chosen in encodings)) options.push({ value: chosen, label: chosen });
  return (
    <Stack gap={4}>
      <NativeSelect
        label="Encoding"
        description="Choose the one with which the text below reads correctly."
        data={[{ value: "", label: "UTF-8" }, ...options]}
        maw={400}
        {...select}
      />
      <Text role="status" aria-label="Text in this encoding" dir="auto" className={classes.decoded}>
        {undecoded.map((cell) => decode(cell, chosen || "utf-8")).join("\n")}
      </Text>
    </Stack>
  );
}
