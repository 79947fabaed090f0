import { useEffect, useState } from "react";
import { count } from "@/components/text";
import { announce } from "@/components/useAction";
import type { filterOf } from "../view";
import type { ListedLink } from "./operations";

type Filter = ReturnType<typeof filterOf>;

/** `total` is how many links pass the filter on all pages, once that is known. */
type List = { shown: ListedLink[]; filter: Filter; total?: number };

/** The ticked links, which outlast a search; or all that pass one filter, which do not. */
export function useSelection({ shown, filter, total }: List) {
  const [ticked, setTicked] = useState<ListedLink[]>([]);
  const [chosen, setAll] = useState<{ filter: Filter; expectedCount: number; exceptIds: string[] }>();
  const all = JSON.stringify(chosen?.filter) === JSON.stringify(filter) ? chosen : undefined;
  useEffect(() => {
    if (!chosen || all) return;
    setAll(undefined);
    announce("The selection has ended, since it was of the last search.");
  }, [chosen, all]);

  const among = (links: ListedLink[], { id }: ListedLink) => links.some((link) => link.id === id);
  const has = (link: ListedLink) => (all ? !all.exceptIds.includes(link.id) : among(ticked, link));
  const hidden = ticked.filter((link) => !among(shown, link));
  function tick(links: ListedLink[]) {
    setAll(undefined);
    setTicked(links);
  }
  function selectAll() {
    if (total === undefined) return;
    if (total <= shown.length) return tick([...hidden, ...shown]);
    if (hidden.length > 0)
      announce(`Only this search is selected, in place of ${count(hidden.length, "earlier tick")}.`);
    setTicked([]);
    setAll({ filter, expectedCount: total, exceptIds: [] });
  }
  function toggle(link: ListedLink) {
    if (!all) return tick(has(link) ? ticked.filter(({ id }) => id !== link.id) : [...ticked, link]);
    const exceptIds = has(link) ? [...all.exceptIds, link.id] : all.exceptIds.filter((id) => id !== link.id);
    setAll({ ...all, exceptIds });
  }
  return {
    total,
    ticked,
    count: all ? all.expectedCount - all.exceptIds.length : ticked.length,
    hidden: hidden.length,
    full: all ? all.exceptIds.length === 0 : shown.length > 0 && shown.length === total && shown.every(has),
    /** The links, as `linksChange` takes them. */
    input: all ?? { ids: ticked.map(({ id }) => id) },
    has,
    toggle,
    selectAll,
    clear: () => tick([]),
  };
}

export type Selection = ReturnType<typeof useSelection>;
