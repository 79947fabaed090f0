import { graphql } from "@/api/graphql";
import { useGraphQuery } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { AppealButton } from "./Appeal";

// An appeal names a link. Any of the workspace's will do, but one that is not itself blocked is clearest.
const LinkToAppeal = graphql(`query LinkToAppeal { links(first: 50) { edges { node { shortUrl state } } } }`);

export function SuspensionNotice() {
  const links = useGraphQuery(LinkToAppeal, {}).data?.links.edges.map(({ node }) => node);
  const link = links?.find(({ state }) => state !== "BLOCKED") ?? links?.[0];
  return (
    <Notice tone="bad" action={link && <AppealButton shortUrl={link.shortUrl} title="Appeal the suspension" />}>
      This workspace is suspended. Its links do not redirect, and nothing in it can be changed.
      {links?.length === 0 && " To appeal, write to the operator."}
    </Notice>
  );
}
