import { useState } from "react";
import type { filterOf } from "../view";
import type { ListedLink } from "./operations";

type Filter = ReturnType<typeof filterOf>;

/** `total` is how many links pass the filter on all pages, once that is known. */
type List = { shown: ListedLink[]; filter: Filter; total?: number };

/** The ticked links, which outlast a search; or all that pass one filter, which do not. */
export function useSelection({ shown, filter, total }: List) {
  const [ticked, setTicked] = useState<ListedLink[]>([]);
  const [all, setAll] = useState<{ filter: Filter; expectedCount: number }>();
  if (all && JSON.stringify(all.filter) !== JSON.stringify(filter)) setAll(undefined);

  const among = (links: ListedLink[], { id }: ListedLink) => links.some((link) => link.id === id);
  const has = (link: ListedLink) => !!all || among(ticked, link);
  const hidden = ticked.filter((link) => !among(shown, link));
  function tick(links: ListedLink[]) {
    setAll(undefined);
    setTicked(links);
  }
  function selectAll() {
    if (total === undefined) return;
    if (total <= shown.length) return tick([...hidden, ...shown]);
    setTicked([]);
    setAll({ filter, expectedCount: total });
  }
  function toggle(link: ListedLink) {
    const from = all ? shown : ticked;
    tick(has(link) ? from.filter(({ id }) => id !== link.id) : [...from, link]);
  }
  return {
    total,
    ticked,
    count: all?.expectedCount ?? ticked.length,
    hidden: hidden.length,
    full: !!all || (shown.length > 0 && shown.length === total && shown.every(has)),
    /** The links, as `linksChange` takes them. */
    input: all ?? { ids: ticked.map(({ id }) => id) },
    has,
    toggle,
    selectAll,
    clear: () => tick([]),
  };
}

export type Selection = ReturnType<typeof useSelection>;
