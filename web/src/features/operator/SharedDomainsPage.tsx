import { useViewer } from "@/api/viewer";
import { Page } from "@/components/Page";
import { AddDomain, DomainList } from "@/features/domains/DomainList";

export default function SharedDomainsPage() {
  return (
    <Page
      title="Shared domains"
      description="Every workspace may make links on these, once they are verified."
      actions={useViewer().platformRole === "OPERATOR" && <AddDomain shared />}
    >
      <DomainList onlyShared />
    </Page>
  );
}
