import { useDebouncedValue } from "@mantine/hooks";
import { Spotlight } from "@mantine/spotlight";
import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { BookOpen, Building2, Import, Link2, type LucideIcon, Search, UserRound } from "lucide-react";
import { useState } from "react";
import { graphql } from "@/api/graphql";
import { graphQuery } from "@/api/queries";
import { useViewer } from "@/api/viewer";
import { shortName } from "@/components/shortUrls";
import { withoutScheme } from "@/components/text";
import { useCurrentMembership } from "@/features/workspace/current";
import { useNavigation } from "./navigation";

const PaletteLinks = graphql(`
  query PaletteLinks($search: String) {
    links(first: 6, filter: { search: $search }) { edges { node { id shortUrl url title } } }
  }
`);

type Place = { label: string; description?: string; to: string; icon: LucideIcon };

/** Ctrl-K: goes to a screen, a workspace or a link by its name. */
export function Palette() {
  const [typed, setTyped] = useState("");
  const search = typed.trim();
  const navigate = useNavigate();
  const tenantId = useCurrentMembership()?.id;
  const { links, searching, error } = useLinksMatching(search, tenantId);
  const named = (places: Place[]) => places.filter(({ label }) => label.toLowerCase().includes(search.toLowerCase()));
  const groups: Record<string, Place[]> = {
    Screens: named([
      ...useNavigation().flatMap(({ items }) => items),
      ...(tenantId ? [{ label: "Import and export", to: `/w/${tenantId}/links/imports`, icon: Import }] : []),
      { label: "Account", to: "/account", icon: UserRound },
      { label: "Manual", to: "/manual", icon: BookOpen },
    ]),
    Workspaces: named(
      useViewer().workspaces.map(({ id, name }) => ({ label: name, to: `/w/${id}/links`, icon: Building2 })),
    ),
    Links: links,
  };
  const found = Object.entries(groups).filter(([, places]) => places.length > 0);
  return (
    <Spotlight.Root
      query={typed}
      onQueryChange={setTyped}
      tagsToIgnore={[]}
      scrollable
      maxHeight={420}
      attributes={{ content: { "aria-label": "Go to" } }}
    >
      <Spotlight.Search
        aria-label="Go to"
        placeholder="A link, a screen or a workspace"
        leftSection={<Search />}
        onKeyDown={({ key, currentTarget }) => {
          // Links arrive after the last key, so nothing may be selected yet.
          const list = currentTarget.closest("[role=dialog]");
          if (key === "Enter" && !list?.querySelector("[data-selected]"))
            list?.querySelector<HTMLElement>("[data-action]")?.click();
        }}
      />
      <Spotlight.ActionsList>
        {found.map(([group, places]) => (
          <Spotlight.ActionsGroup key={group} label={group}>
            {places.map(({ label, description, to, icon: Icon }) => (
              <Spotlight.Action
                key={to}
                label={label}
                description={description}
                leftSection={<Icon />}
                onClick={() => navigate({ href: to })}
              />
            ))}
          </Spotlight.ActionsGroup>
        ))}
        {(found.length === 0 || error) && (
          <Spotlight.Empty>{error?.message ?? (searching ? "Searching…" : "Nothing has that name.")}</Spotlight.Empty>
        )}
      </Spotlight.ActionsList>
    </Spotlight.Root>
  );
}

/** It gives none until they are those of the present text, so that Enter cannot open an earlier search's. */
function useLinksMatching(search: string, tenantId?: string) {
  const [settled] = useDebouncedValue(search, 150);
  const { data, error } = useQuery({
    ...graphQuery(PaletteLinks, { search: settled }, tenantId),
    enabled: !!tenantId && settled !== "",
  });
  const edges = settled === search ? data?.links.edges : undefined;
  const links = (edges ?? []).map(({ node }) => ({
    label: shortName(node.shortUrl),
    description: node.title ?? withoutScheme(node.url).slice(0, 80),
    to: `/w/${tenantId}/links/${node.id}`,
    icon: Link2,
  }));
  return { links, searching: !!tenantId && !edges, error };
}
