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

export const utmCard = "UTM";

/** Cards and their tabs appear in this order. */
export const dimensions: Record<ClickDimension, Dimension> = {
  REFERRER: { label: "Referrer", card: "Sources", none: "Direct" },
  ENTRY: { label: "Entry", card: "Sources", none: "Followed the link", name: () => "Scanned the QR code" },
  COUNTRY: { label: "Country", card: "Locations", name: (code) => countries.of(code) },
  REGION: { label: "Region", card: "Locations" },
  CITY: { label: "City", card: "Locations" },
  UTM_SOURCE: { label: "Source", card: utmCard, none: "Not set" },
  UTM_MEDIUM: { label: "Medium", card: utmCard, none: "Not set" },
  UTM_CAMPAIGN: { label: "Campaign", card: utmCard, none: "Not set" },
  UTM_TERM: { label: "Term", card: utmCard, none: "Not set" },
  UTM_CONTENT: { label: "Content", card: utmCard, none: "Not set" },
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
  TAG: { label: "Tag", card: "Top links", none: "Untagged" },
  DOMAIN: { label: "Domain", card: "Top links" },
};

/** These two need every link's clicks, so they are read only when asked for. */
export type LinkGroup = "TAG" | "DOMAIN";
export type OwnDimension = Exclude<ClickDimension, LinkGroup>;

const all = Object.keys(dimensions).filter((by) => by !== "TAG" && by !== "DOMAIN") as OwnDimension[];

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
