import { Button } from "@mantine/core";
import { Archive, Link2, SearchX, Trash2 } from "lucide-react";
import { Empty } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { useWorkspace } from "@/features/workspace/current";
import { isFiltered, type LinkView, noFilters } from "../view";

type Props = { view: LinkView; canCreate: boolean; onChange: (patch: LinkView) => void };

/** Why the list is empty. */
export function NoLinks({ view, canCreate, onChange }: Props) {
  const tenantId = useWorkspace().id;
  if (isFiltered(view)) {
    const clear = (
      <Button variant="default" onClick={() => onChange(noFilters)}>
        Clear filters
      </Button>
    );
    return (
      <Empty icon={<SearchX />} title="No links match" action={clear}>
        Search looks in each link’s code, title, notes, tags and destinations.{" "}
        {!view.shelf && "Archived links are listed apart."}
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
  const bring = canCreate && (
    <ButtonLink to="/w/$tenantId/links/imports" params={{ tenantId }} variant="default">
      Import from another shortener
    </ButtonLink>
  );
  return (
    <Empty icon={<Link2 />} title="No links yet" action={bring}>
      {canCreate ? "Paste a URL above and press Enter to make one." : "Links that your team makes will appear here."}{" "}
      Archived links have a view of their own.
    </Empty>
  );
}
