import { Page } from "@/components/Page";
import { useWorkspace } from "@/features/workspace/current";
import { AddDomain, DomainList } from "./DomainList";

export default function DomainsPage() {
  const { can, suspended } = useWorkspace();
  return (
    <Page
      title="Domains"
      description="Put your links on a name of your own. It takes two DNS records."
      actions={can("DOMAINS_WRITE") && !suspended && <AddDomain />}
    >
      <DomainList />
    </Page>
  );
}
