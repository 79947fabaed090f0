import {
  Banknote,
  CalendarClock,
  Forward,
  KeyRound,
  LifeBuoy,
  type LucideIcon,
  Megaphone,
  MessageSquareText,
  PanelTop,
  Signpost,
  Split,
  Tag,
} from "lucide-react";
import type { ComponentType } from "react";
import { count } from "@/components/text";
import { isWhole } from "@/components/times";
import { CardFields } from "./CardFields";
import { PageFields } from "./PageFields";
import { RuleFields } from "./RuleFields";
import {
  ConversionFields,
  FallbackFields,
  ForwardingFields,
  LifetimeFields,
  PasswordFields,
  TagFields,
} from "./SettingFields";
import { SplitFields, sharesOf } from "./SplitFields";
import { UtmFields } from "./UtmFields";
import { confirmsVisit, hasCard, type LinkForm, type LinkValues } from "./values";

type Section = {
  id: string;
  title: string;
  icon: LucideIcon;
  /** An error in one of these opens it. */
  holds: (keyof LinkValues)[];
  Fields: ComponentType<{ form: LinkForm; saved: LinkValues }>;
  /** A few words for each thing that is set. */
  inUse: (values: LinkValues) => (string | false)[];
};

export const sections: Section[] = [
  {
    id: "tags",
    title: "Tags and notes",
    icon: Tag,
    holds: ["tags", "notes", "folderId"],
    Fields: TagFields,
    inUse: ({ tags, notes, folderId }) => [folderId && "in a folder", ...tags, notes.trim() && "notes"],
  },
  {
    id: "utm",
    title: "UTM parameters",
    icon: Megaphone,
    holds: ["utm"],
    Fields: UtmFields,
    inUse: ({ utm }) => Object.values(utm),
  },
  {
    id: "conversions",
    title: "Conversions",
    icon: Banknote,
    holds: ["trackConversions"],
    Fields: ConversionFields,
    inUse: ({ trackConversions }) => [!!trackConversions && "tracked"],
  },
  {
    id: "rules",
    title: "Routing rules",
    icon: Signpost,
    holds: ["rules", "language"],
    Fields: RuleFields,
    inUse: ({ rules }) => [rules.length > 0 && count(rules.length, "rule")],
  },
  {
    id: "split",
    title: "A/B split",
    icon: Split,
    holds: ["variants"],
    Fields: SplitFields,
    inUse: (values) => [sharesOf(values).join(" / ")],
  },
  {
    id: "lifetime",
    title: "Start and expiry",
    icon: CalendarClock,
    holds: ["startsAt", "expiresAt", "clickCap", "expiredUrl"],
    Fields: LifetimeFields,
    inUse: (values) => [
      values.startsAt && `from ${dayOf(values.startsAt)}`,
      values.expiresAt && `until ${dayOf(values.expiresAt)}`,
      values.clickCap !== "" && `up to ${count(Number(values.clickCap), "click")}`,
      values.expiredUrl.trim() && "redirects after expiry",
      confirmsVisit(values) && "asks first",
    ],
  },
  {
    id: "password",
    title: "Password",
    icon: KeyRound,
    holds: ["password"],
    Fields: PasswordFields,
    inUse: ({ hasPassword }) => [hasPassword && "on"],
  },
  {
    id: "forwarding",
    title: "Forwarding",
    icon: Forward,
    holds: ["forwardQuery", "forwardPath", "redirectStatus"],
    Fields: ForwardingFields,
    inUse: ({ forwardQuery, forwardPath, redirectStatus }) => [
      forwardQuery && "query",
      forwardPath && "path",
      redirectStatus !== "302" && `${redirectStatus} redirect`,
    ],
  },
  {
    id: "fallbacks",
    title: "Fallbacks",
    icon: LifeBuoy,
    holds: ["backupUrl", "appFallbackUrl"],
    Fields: FallbackFields,
    inUse: ({ backupUrl, appFallbackUrl }) => [
      backupUrl.trim() && "backup",
      appFallbackUrl.trim() && "without the app",
    ],
  },
  {
    id: "page",
    title: "Page",
    icon: PanelTop,
    holds: ["page"],
    Fields: PageFields,
    inUse: ({ page }) => [page.shown && (page.title.trim() || "untitled")],
  },
  {
    id: "card",
    title: "Social card",
    icon: MessageSquareText,
    holds: ["card"],
    Fields: CardFields,
    inUse: (values) => [hasCard(values) && (values.card.title.trim() || "untitled")],
  },
];

function dayOf(typed: string) {
  if (!isWhole(typed)) return "an unfinished date";
  return new Date(`${typed.slice(0, 10)}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });
}

/** Empty for a section that is not in use. */
export function summaryOf(section: Section, values: LinkValues) {
  return section.inUse(values).filter(Boolean).join(", ");
}
