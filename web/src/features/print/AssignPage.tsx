import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { send } from "@/api/client";
import { graphql } from "@/api/graphql";
import { useViewer } from "@/api/viewer";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Notice } from "@/components/Notice";
import { Page, Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { TextLink } from "@/components/RouterLinks";
import { shortName } from "@/components/shortUrls";
import { TitleField, UrlField } from "@/features/links/editor/fields";
import { LinkUpdate } from "@/features/links/editor/operations";

const ScannedLink = graphql(`
  query ScannedLink($search: String!) {
    links(first: 5, filter: { search: $search }) { edges { node { id shortUrl title kind revision } } }
  }
`);

const place = (url: string) => (URL.canParse(url) ? new URL(url).hostname + decodeURI(new URL(url).pathname) : url);

/** A scan does not say whose code it is, so each of the person's workspaces is asked. */
async function find(scanned: string, workspaces: { id: string; name: string }[]) {
  for (const workspace of workspaces) {
    const { edges } = (await send(ScannedLink, { search: scanned }, workspace.id)).links;
    const link = edges.find(({ node }) => place(node.shortUrl) === place(scanned))?.node;
    if (link) return { link, workspace };
  }
  return null;
}

export default function AssignPage() {
  const scanned = useSearch({ strict: false }).link ?? "";
  const { workspaces } = useViewer();
  const query = useQuery({ queryKey: ["scanned", scanned], queryFn: () => find(scanned, workspaces), gcTime: 0 });
  return (
    <Page title="Set up a code">
      <QueryState query={query}>
        {(found) =>
          found ? <Assign {...found} /> : <Notice tone="warn">None of your workspaces has this code.</Notice>
        }
      </QueryState>
    </Page>
  );
}

function Assign({ link, workspace }: NonNullable<Awaited<ReturnType<typeof find>>>) {
  const navigate = useNavigate();
  const page = { to: "/w/$tenantId/links/$linkId", params: { tenantId: workspace.id, linkId: link.id } } as const;
  const form = useActionForm({
    initialValues: { url: "", title: link.title ?? "" },
    submit: async (values) =>
      (await send(LinkUpdate, { id: link.id, input: { ...values, expectedRevision: link.revision } }, workspace.id))
        .linkUpdate,
    onSuccess: () => navigate(page),
    done: "The code works now",
  });
  return (
    <Section title={shortName(link.shortUrl)} description={workspace.name}>
      {link.kind === "UNASSIGNED" ? (
        <Form form={form}>
          <UrlField label="Destination URL" placeholder="https://" autoFocus {...form.field("url")} />
          <TitleField {...form.field("title")} />
          <Submit form={form} mr="auto">
            Assign
          </Submit>
        </Form>
      ) : (
        <Text>
          It has been set up already.{" "}
          <TextLink {...page} underline="always">
            See the link
          </TextLink>
        </Text>
      )}
    </Section>
  );
}
