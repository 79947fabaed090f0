import type { ClickDimension } from "@/api/graphql";

type Dimension = {
  label: string;
  /** Dimensions that name the same card are its tabs. */
  card: string;
  /** What null means, if not "Unknown". */
  none?: string;
  name?: (value: string) => string | undefined;
};

const countries = new Intl.DisplayNames("en", { type: "region" });
const languages = new Intl.DisplayNames("en", { type: "language", languageDisplay: "standard" });

/** Cards and their tabs appear in this order. The second card stands beside the map. */
export const dimensions: Record<ClickDimension, Dimension> = {
  REFERRER: { label: "Referrer", card: "Sources", none: "Direct" },
  ENTRY: { label: "Entry", card: "Sources", none: "Followed the link", name: () => "Scanned the QR code" },
  COUNTRY: { label: "Country", card: "Locations", name: (code) => countries.of(code) },
  REGION: { label: "Region", card: "Locations" },
  CITY: { label: "City", card: "Locations" },
  DEVICE: { label: "Device", card: "Audience" },
  BROWSER: { label: "Browser", card: "Audience" },
  OS: { label: "OS", card: "Audience" },
  LANGUAGE: { label: "Language", card: "Audience", name: (tag) => languages.of(tag) },
  VARIANT: {
    label: "Route",
    card: "Rules and variants",
    none: "Main destination",
    name: (number) => `Earlier rule or variant (${number})`,
  },
};

const all = Object.keys(dimensions) as ClickDimension[];

export const cards = [...new Set(all.map((by) => dimensions[by].card))].map((title) => ({
  title,
  tabs: all.filter((by) => dimensions[by].card === title),
}));

export function nameOf(by: ClickDimension, value: string | null) {
  const { none = "Unknown", name } = dimensions[by];
  if (value === null) return none;
  try {
    return name?.(value) ?? value;
  } catch {
    // Intl refuses a malformed code, which a visitor or an edited address can supply.
    return value;
  }
}
