import { createContext, use } from "react";
import { questionOf, useStatsView } from "./view";

/** Where a dashboard of several links gets its figures: the workspace, or else a shared page. */
export type Source = {
  timeZone: string;
  converting: boolean;
  scope?: { domain?: string; tag?: string; campaignId?: string };
  shared?: { token: string; pass?: string };
};

export const SourceContext = createContext<Source | null>(null);

/** The arguments for a further question about what is on screen. There are none for a sample. */
export function useSource() {
  const source = use(SourceContext);
  const { view } = useStatsView();
  if (!source) return undefined;
  const { days, filter } = questionOf(view, source.timeZone);
  return { days, filter, ...source.scope, ...source.shared, shared: !!source.shared, converting: source.converting };
}

export type Asked = NonNullable<ReturnType<typeof useSource>>;
