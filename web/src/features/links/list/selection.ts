import { useState } from "react";
import type { ListedLink } from "./operations";

/** The most that one bulk call takes. */
const maxSelected = 250;

/** The ticked links. Only those on screen count, so that nothing hidden by a filter is ever changed. */
export function useSelection(shown: ListedLink[]) {
  const [ids, setIds] = useState<string[]>([]);
  const has = ({ id }: ListedLink) => ids.includes(id);
  const links = shown.filter(has);
  const select = (wanted: ListedLink[]) => setIds(wanted.slice(0, maxSelected).map(({ id }) => id));
  return {
    links,
    has,
    select,
    full: links.length > 0 && links.length === Math.min(shown.length, maxSelected),
    selectAll: () => select(shown),
    toggle: (link: ListedLink) => select(has(link) ? links.filter(({ id }) => id !== link.id) : [...links, link]),
  };
}

export type Selection = ReturnType<typeof useSelection>;
