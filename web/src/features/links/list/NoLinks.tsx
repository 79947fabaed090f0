import { Button } from "@mantine/core";
import { Archive, Link2, SearchX, Trash2 } from "lucide-react";
import { Empty } from "@/components/QueryState";
import type { LinkView } from "../view";

type Props = { view: LinkView; canCreate: boolean; onChange: (patch: LinkView) => void };

/** Why the list is empty. */
export function NoLinks({ view, canCreate, onChange }: Props) {
  if (view.q || view.state || view.tag) {
    const clear = (
      <Button variant="default" onClick={() => onChange({ q: undefined, state: undefined, tag: undefined })}>
        Clear filters
      </Button>
    );
    return (
      <Empty icon={<SearchX />} title="No links match" action={clear}>
        Search looks in each link’s code, destination and title. {!view.shelf && "Archived links are listed apart."}
      </Empty>
    );
  }
  if (view.shelf === "archived") {
    return (
      <Empty icon={<Archive />} title="No archived links">
        Archiving takes a link out of the main list. It keeps redirecting.
      </Empty>
    );
  }
  if (view.shelf === "deleted") {
    return (
      <Empty icon={<Trash2 />} title="Nothing to bring back">
        A deleted link stays here for 30 days.
      </Empty>
    );
  }
  return (
    <Empty icon={<Link2 />} title="No links yet">
      {canCreate ? "Paste a URL above and press Enter to make one." : "Links that your team makes will appear here."}{" "}
      Archived links have a view of their own.
    </Empty>
  );
}
