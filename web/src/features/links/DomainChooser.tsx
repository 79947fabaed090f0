import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";

const LinkDomains = graphql(`query LinkDomains { domains { hostname displayName verified isDefault shared } }`);

export function useUsableDomains() {
  return useGraphQuery(LinkDomains, {}).data?.domains.filter(({ verified }) => verified) ?? [];
}

/** The domain for a new link. One that was picked is never swapped for another, even if it can no longer be used. */
export function useDomainChoice(picked: string) {
  const usable = useUsableDomains();
  const chosen = usable.find(({ hostname, isDefault }) => (picked ? hostname === picked : isDefault));
  const options = usable.map(({ hostname, displayName }) => ({ value: hostname, label: `${displayName}/` }));
  if (picked && !chosen) options.push({ value: picked, label: `${picked}/` });
  // Where there is no choice, it is left to the server.
  return { chosen, options, hostname: picked || (options.length > 1 ? chosen?.hostname : undefined) };
}

type Props = NativeSelectProps & { choice: ReturnType<typeof useDomainChoice> };

export function DomainChooser({ choice: { options, hostname }, ...props }: Props) {
  if (options.length < 2) return null;
  return <NativeSelect data={options} miw={0} {...props} value={hostname} />;
}
