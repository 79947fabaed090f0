import { NativeSelect } from "@mantine/core";
import { useState } from "react";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";

const LinkDomains = graphql(`query LinkDomains { domains { hostname displayName verified isDefault shared } }`);

export function useUsableDomains() {
  return useGraphQuery(LinkDomains, {}).data?.domains.filter(({ verified }) => verified) ?? [];
}

/** The domain for a new link. `hostname` is undefined where there is no choice, which leaves it to the server. */
export function useDomainChoice() {
  const usable = useUsableDomains();
  const [picked, pick] = useState<string>();
  const chosen = usable.find(({ hostname }) => hostname === picked) ?? usable.find(({ isDefault }) => isDefault);
  return { usable, chosen, pick, hostname: usable.length > 1 ? chosen?.hostname : undefined };
}

type Props = ReturnType<typeof useDomainChoice> & { labelled?: boolean; onChange: () => void };

/** Unless it is `labelled`, it stands before the alias and reads as its prefix. */
export function DomainChooser({ usable, pick, hostname, labelled, onChange }: Props) {
  if (!hostname) return null;
  return (
    <NativeSelect
      {...(labelled ? { label: "Domain" } : { "aria-label": "Domain", flex: "1 1 12rem" })}
      data={usable.map((domain) => ({ value: domain.hostname, label: `${domain.displayName}/` }))}
      value={hostname}
      onChange={({ target }) => {
        pick(target.value);
        onChange();
      }}
      miw={0}
    />
  );
}
