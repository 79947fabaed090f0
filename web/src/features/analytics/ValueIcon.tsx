import {
  AppWindow,
  CircleHelp,
  Cpu,
  Globe,
  Languages,
  Link2,
  type LucideIcon,
  Megaphone,
  Monitor,
  QrCode,
  Signpost,
  Smartphone,
  Tablet,
  Tag,
  Tv,
} from "lucide-react";
import type { ClickDimension } from "@/api/graphql";
import classes from "./analytics.module.css";

// Pictures, since Windows draws no flag emoji.
const flags = import.meta.glob<string>("/node_modules/country-flag-icons/3x2/??.svg", {
  query: "?no-inline",
  import: "default",
  eager: true,
});

const ofDimension: Partial<Record<ClickDimension, LucideIcon>> = {
  REFERRER: Globe,
  ENTRY: QrCode,
  BROWSER: AppWindow,
  OS: Cpu,
  LANGUAGE: Languages,
  VARIANT: Signpost,
  TAG: Tag,
  DOMAIN: Globe,
};
const ofDevice: Record<string, LucideIcon> = { Desktop: Monitor, Mobile: Smartphone, Tablet, TV: Tv };

/** A place's flag, or a sign for another kind of value. */
export function ValueIcon({ by, value }: { by: ClickDimension; value: string | null }) {
  // A region or a city ends in its country's code.
  const flag =
    ["COUNTRY", "REGION", "CITY"].includes(by) && flags[`/node_modules/country-flag-icons/3x2/${value?.slice(-2)}.svg`];
  if (flag) return <img className={classes.valueIcon} src={flag} alt="" loading="lazy" />;
  const direct = ["REFERRER", "ENTRY", "VARIANT"].includes(by) ? Link2 : undefined;
  const known = by.startsWith("UTM_") ? Megaphone : ofDimension[by];
  const Icon = (value === null ? direct : by === "DEVICE" ? ofDevice[value] : known) ?? CircleHelp;
  return <Icon className={classes.valueIcon} />;
}
