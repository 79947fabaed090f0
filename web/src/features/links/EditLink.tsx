import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { useSend } from "@/api/client";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Section } from "@/components/Page";
import { fromLocalInput, toLocalInput } from "@/components/Time";
import { isTrustedOn, useStanding } from "@/features/trust/standing";
import { useUsableDomains } from "./DomainChooser";
import { type LinkDetail, LinkUpdate } from "./operations";
import { PrivateField } from "./PrivateField";

const redirects = [
  { value: "302", label: "302 Temporary" },
  { value: "307", label: "307 Temporary, keeps the method" },
  { value: "301", label: "301 Permanent" },
  { value: "308", label: "308 Permanent, keeps the method" },
];

export function EditLink({ link, readOnly }: { link: LinkDetail; readOnly: boolean }) {
  const send = useSend();
  const domain = useUsableDomains().find(({ hostname }) => hostname === new URL(link.shortUrl).hostname);
  const trusted = isTrustedOn(useStanding(), domain);
  const form = useActionForm({
    initialValues: {
      url: link.url,
      title: link.title ?? "",
      expiresAt: toLocalInput(link.expiresAt),
      redirectStatus: String(link.redirectStatus),
      private: link.private,
    },
    submit: async ({ url, title, expiresAt, redirectStatus, private: isPrivate }) => {
      // Only what was edited is sent, so that a teammate's change to another field survives.
      const edited: (field: string) => boolean = form.fields.isDirty;
      const input = {
        url: edited("url") ? url : undefined,
        title: edited("title") ? title.trim() || null : undefined,
        expiresAt: edited("expiresAt") ? fromLocalInput(expiresAt) : undefined,
        redirectStatus: edited("redirectStatus") ? Number(redirectStatus) : undefined,
        private: edited("private") ? isPrivate : undefined,
      };
      return (await send(LinkUpdate, { id: link.id, input })).linkUpdate;
    },
    onSuccess: (_, values): void => form.fields.resetDirty(values),
    done: "Link saved",
  });

  return (
    <Section title="Details">
      <Form form={form}>
        <TextInput
          label="Destination URL"
          inputMode="url"
          autoCapitalize="none"
          readOnly={readOnly}
          {...form.field("url")}
        />
        <TextInput label="Title" description="Only your team sees it." readOnly={readOnly} {...form.field("title")} />
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput
            label="Expires"
            description="In your time zone. Empty means never; a past time ends the link now."
            type="datetime-local"
            max="9999-12-31T00:00"
            readOnly={readOnly}
            {...form.field("expiresAt")}
          />
          <NativeSelect label="Redirect" data={redirects} disabled={readOnly} {...form.field("redirectStatus")} />
        </SimpleGrid>
        {(trusted || link.private) && (
          <PrivateField disabled={readOnly} {...form.field("private", { type: "checkbox" })} />
        )}
        {!readOnly && (
          <Submit form={form} mr="auto">
            Save changes
          </Submit>
        )}
      </Form>
    </Section>
  );
}
