import { Checkbox, NativeSelect, NumberInput, SimpleGrid, Textarea, TextInput } from "@mantine/core";
import { useGraphQuery } from "@/api/queries";
import { TimeField } from "@/components/TimeField";
import { ConversionSettings } from "@/features/conversions/operations";
import { FolderField } from "@/features/folders/FolderField";
import { TagsField } from "../TagsField";
import { UrlField } from "./fields";
import { confirmsVisit, type LinkForm, type LinkValues } from "./values";

type Props = { form: LinkForm };

export function TagFields({ form }: Props) {
  return (
    <>
      <FolderField {...form.field("folderId")} />
      <TagsField label="Tags" {...form.field("tags")} />
      <Textarea
        label="Notes"
        description="Only your team sees them."
        rows={3}
        resize="vertical"
        {...form.field("notes")}
      />
    </>
  );
}

export function ConversionFields({ form }: Props) {
  const byDefault = useGraphQuery(ConversionSettings, {}).data?.conversionSettings.trackByDefault;
  return (
    <Checkbox
      label="Track leads and sales"
      description="Adds wp_click to the address that people arrive at, so that what they do there is credited to this link."
      checked={form.fields.values.trackConversions ?? byDefault ?? false}
      onChange={({ target }) => form.fields.setFieldValue("trackConversions", target.checked)}
    />
  );
}

export function LifetimeFields({ form }: Props) {
  return (
    <>
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <TimeField
          label="Starts"
          description="In your time zone. Until then, visitors get 404."
          {...form.field("startsAt")}
        />
        <TimeField
          label="Expires"
          description="A date alone lasts through that day. Empty means never."
          {...form.field("expiresAt")}
        />
        <NumberInput
          label="Click cap"
          description="The link expires after this many clicks. It counts people only, and may overshoot by a few seconds of traffic, or during an outage of the API."
          allowDecimal={false}
          allowNegative={false}
          hideControls
          {...form.field("clickCap")}
        />
        <UrlField
          label="Destination after expiry"
          description="Without one, visitors are told that the link is gone."
          placeholder="https://"
          {...form.field("expiredUrl")}
        />
      </SimpleGrid>
      <Checkbox
        label="Ask visitors to press a button first"
        description="Mail scanners open links, and would use up a one-time link before the person arrives."
        checked={confirmsVisit(form.fields.values)}
        onChange={({ target }) => form.fields.setFieldValue("confirmVisit", target.checked)}
      />
    </>
  );
}

export function PasswordFields({ form, saved }: Props & { saved: LinkValues }) {
  return (
    <>
      <Checkbox label="Ask visitors for a password" {...form.field("hasPassword", { type: "checkbox" })} />
      {form.fields.values.hasPassword && (
        // Plain text, so that a password manager does not take it for the account's.
        <TextInput
          label={saved.hasPassword ? "New link password" : "Link password"}
          description={
            saved.hasPassword ? "Leave it empty to keep the present one." : "It is not shown again once saved."
          }
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          {...form.field("password")}
        />
      )}
    </>
  );
}

const redirects = [
  { value: "302", label: "302 Temporary" },
  { value: "307", label: "307 Temporary, keeps the method" },
  { value: "301", label: "301 Permanent" },
  { value: "308", label: "308 Permanent, keeps the method" },
];

export function ForwardingFields({ form }: Props) {
  return (
    <>
      <Checkbox
        label="Forward the query"
        description="A visit to /code?ref=mail adds ref=mail to the destination. On a clash, the destination’s value wins."
        {...form.field("forwardQuery", { type: "checkbox" })}
      />
      <Checkbox
        label="Forward the path"
        description="A visit to /code/docs/start adds /docs/start to the destination’s path."
        {...form.field("forwardPath", { type: "checkbox" })}
      />
      <NativeSelect label="Redirect" data={redirects} maw="22rem" {...form.field("redirectStatus")} />
    </>
  );
}

export function FallbackFields({ form }: { form: LinkForm }) {
  return (
    <>
      <UrlField
        label="Backup destination"
        description="Visitors go here while the destination is gone. Without one, they go to the domain’s."
        placeholder="https://"
        {...form.field("backupUrl")}
      />
      <UrlField
        label="Without the app"
        description="For a link that opens an app: its store or web page."
        placeholder="https://"
        {...form.field("appFallbackUrl")}
      />
    </>
  );
}
