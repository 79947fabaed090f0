import { Group, Paper, Stack, Text } from "@mantine/core";
import { useLocation } from "@tanstack/react-router";
import { useGraphQuery } from "@/api/queries";
import { Form, Submit } from "@/components/Form";
import { LeaveGuard } from "@/components/LeaveGuard";
import { QueryState } from "@/components/QueryState";
import { isTrustedOn, useStanding } from "@/features/trust/standing";
import { useUsableDomains } from "./DomainChooser";
import { CardPreview } from "./editor/CardPreview";
import { Conflict } from "./editor/Conflict";
import { TitleField, UrlField } from "./editor/fields";
import { Options } from "./editor/Options";
import { type EditableLink, LinkToEdit } from "./editor/operations";
import { useLinkEdit } from "./editor/useLinkEdit";
import classes from "./links.module.css";
import type { LinkDetail } from "./operations";
import { PrivateField } from "./PrivateField";
import { QrPreview } from "./panels/QrPreview";

export function EditLink({ link: { id, code, shortUrl }, readOnly }: { link: LinkDetail; readOnly: boolean }) {
  const query = useGraphQuery(LinkToEdit, { id });
  const domain = useUsableDomains().find(({ hostname }) => hostname === new URL(shortUrl).hostname);
  const trusted = isTrustedOn(useStanding(), domain);
  return (
    <Paper component="section" aria-label="Details" withBorder p="md" mih={460}>
      <QueryState query={query}>
        {({ link }) => link && <EditForm link={link} code={code} trusted={trusted} readOnly={readOnly} />}
      </QueryState>
    </Paper>
  );
}

type Props = { link: EditableLink; code: string; trusted: boolean; readOnly: boolean };

function EditForm({ link, code, trusted, readOnly }: Props) {
  const { form, saved, edited, theirs, load, since } = useLinkEdit(link);
  const { values } = form.fields;
  const askedToEdit = useLocation().hash === "edit";
  return (
    <Form form={form}>
      {edited && <LeaveGuard />}
      <div className={classes.editor}>
        <Stack gap="xs">
          <UrlField
            label="Destination URL"
            description={values.variants.length > 0 && "While the link is split, its variants take this one’s place."}
            placeholder={values.page.shown ? "The link shows its page" : "No destination yet"}
            disabled={values.page.shown}
            readOnly={readOnly}
            autoFocus={askedToEdit}
            {...form.field("url")}
          />
          <TitleField readOnly={readOnly} {...form.field("title")} />
        </Stack>
        <div className={classes.previews}>
          <QrPreview id={link.id} code={code} />
          <CardPreview values={values} />
        </div>
        <Stack gap="sm">
          <Options form={form} saved={saved} readOnly={readOnly} />
          {(trusted || link.private) && (
            <PrivateField disabled={readOnly} {...form.field("private", { type: "checkbox" })} />
          )}
          {!readOnly && (
            <Group gap="sm">
              <Submit form={form}>Save changes</Submit>
              {edited && <Text c="dimmed">Not saved yet</Text>}
            </Group>
          )}
          {/* After the other button, since Enter presses a form's first. */}
          {theirs && !readOnly && <Conflict id={link.id} since={since} onLoad={() => load(theirs)} />}
        </Stack>
      </div>
    </Form>
  );
}
