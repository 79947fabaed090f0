import { Group, Text } from "@mantine/core";
import { useGraphQuery } from "@/api/queries";
import { Form, Submit } from "@/components/Form";
import { Section } from "@/components/Page";
import { QueryState } from "@/components/QueryState";
import { isTrustedOn, useStanding } from "@/features/trust/standing";
import { useUsableDomains } from "./DomainChooser";
import { Conflict } from "./editor/Conflict";
import { TitleField, UrlField } from "./editor/fields";
import { Options } from "./editor/Options";
import { type EditableLink, LinkToEdit } from "./editor/operations";
import { useLinkEdit } from "./editor/useLinkEdit";
import type { LinkDetail } from "./operations";
import { PrivateField } from "./PrivateField";

export function EditLink({ link: { id, shortUrl }, readOnly }: { link: LinkDetail; readOnly: boolean }) {
  const query = useGraphQuery(LinkToEdit, { id });
  const domain = useUsableDomains().find(({ hostname }) => hostname === new URL(shortUrl).hostname);
  const trusted = isTrustedOn(useStanding(), domain);
  return (
    <Section title="Details">
      <QueryState query={query}>
        {({ link }) => link && <EditForm link={link} trusted={trusted} readOnly={readOnly} />}
      </QueryState>
    </Section>
  );
}

function EditForm({ link, trusted, readOnly }: { link: EditableLink; trusted: boolean; readOnly: boolean }) {
  const { form, saved, edited, theirs, load, since } = useLinkEdit(link);
  return (
    <Form form={form}>
      <UrlField
        label="Destination URL"
        description={
          form.fields.values.variants.length > 0 && "While the link is split, its variants take this one’s place."
        }
        readOnly={readOnly}
        {...form.field("url")}
      />
      <TitleField readOnly={readOnly} {...form.field("title")} />
      {(trusted || link.private) && (
        <PrivateField disabled={readOnly} {...form.field("private", { type: "checkbox" })} />
      )}
      <Options form={form} saved={saved} readOnly={readOnly} />
      {!readOnly && (
        <Group gap="sm">
          <Submit form={form}>Save changes</Submit>
          {edited && <Text c="dimmed">Not saved yet</Text>}
        </Group>
      )}
      {/* After the other button, since Enter presses a form's first. */}
      {theirs && !readOnly && <Conflict id={link.id} since={since} onLoad={() => load(theirs)} />}
    </Form>
  );
}
