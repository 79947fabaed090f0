import { Checkbox, SimpleGrid, TagsInput, Textarea, TextInput } from "@mantine/core";
import { Form, Submit, useActionForm } from "@/components/Form";
import { Section } from "@/components/Page";
import { codeField, urlField } from "./fields";
import { type Domain, type DomainSettings, useDomainUpdate } from "./operations";

type Values = Partial<{
  [Name in Exclude<keyof DomainSettings, "logo" | "colour">]: NonNullable<DomainSettings[Name]>;
}>;

/** Only what was edited is sent, so that a teammate's change to another field survives. */
function useSettingsForm(domain: Domain, valuesOf: (settings: DomainSettings) => Values, done: string) {
  const update = useDomainUpdate(domain.id);
  const form = useActionForm({
    initialValues: valuesOf(domain),
    submit: (values) => {
      const edited: (field: string) => boolean = form.fields.isDirty;
      return update(Object.fromEntries(Object.entries(values).filter(([name]) => edited(name))));
    },
    onSuccess: ({ domain: saved }): void => {
      if (!saved) return;
      form.fields.setValues(valuesOf(saved));
      form.fields.resetDirty(valuesOf(saved));
    },
    done,
  });
  return form;
}

export function LinkSettings({ domain }: { domain: Domain }) {
  const form = useSettingsForm(
    domain,
    ({ isDefault, easyCodes, codeLength, rootUrl, fallbackUrl, backupUrl }) => ({
      isDefault,
      easyCodes,
      codeLength,
      rootUrl: rootUrl ?? "",
      fallbackUrl: fallbackUrl ?? "",
      backupUrl: backupUrl ?? "",
    }),
    "Settings saved",
  );
  return (
    <Section title="Settings">
      <Form form={form}>
        <Checkbox
          label="Default for new links"
          description={domain.shared && "In every workspace that has no default of its own."}
          radius="sm"
          {...form.field("isDefault", { type: "checkbox" })}
        />
        <Checkbox
          label="Easy codes"
          description="Lower case, with no look-alikes such as 0 and O. Good for print."
          radius="sm"
          {...form.field("easyCodes", { type: "checkbox" })}
        />
        <TextInput
          label="Code length"
          description="From 1 to 32. Shorter codes are easier to guess."
          inputMode="numeric"
          maxLength={2}
          styles={{ wrapper: { maxWidth: "6rem" } }}
          {...form.field("codeLength")}
          value={form.fields.values.codeLength || ""}
          onChange={({ target }) => form.fields.setFieldValue("codeLength", Number(target.value.replace(/\D/g, "")))}
        />
        <TextInput
          label="Home page"
          placeholder="https://example.com"
          description={`Where ${domain.displayName}/ goes, with no code.`}
          {...urlField}
          {...form.field("rootUrl")}
        />
        <TextInput
          label="Fallback for unknown codes"
          placeholder="https://old.example.com/{code}"
          description="Keeps a previous system’s links working. {code} stands for the code that was asked for."
          {...urlField}
          {...form.field("fallbackUrl")}
        />
        {!domain.shared && (
          <TextInput
            label="Backup destination"
            placeholder="https://example.com"
            description="For a link whose page is gone, and that has no backup of its own."
            {...urlField}
            {...form.field("backupUrl")}
          />
        )}
        <Submit form={form} mr="auto">
          Save settings
        </Submit>
      </Form>
    </Section>
  );
}

export function AppFiles({ domain }: { domain: Domain }) {
  const form = useSettingsForm(
    domain,
    (saved) => ({
      appleAppSiteAssociation: saved.appleAppSiteAssociation ?? "",
      assetLinks: saved.assetLinks ?? "",
      appSchemes: saved.appSchemes,
    }),
    "Saved",
  );
  return (
    <Section title="Mobile apps" description="These files, served under /.well-known/, let links open in your app.">
      <Form form={form}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <Textarea
            label="apple-app-site-association"
            description="For iOS: a JSON object."
            {...codeField}
            {...form.field("appleAppSiteAssociation")}
          />
          <Textarea
            label="assetlinks.json"
            description="For Android: a JSON array."
            {...codeField}
            {...form.field("assetLinks")}
          />
        </SimpleGrid>
        {!domain.shared && (
          <TagsInput
            label="App schemes"
            placeholder="myshop"
            description="A trusted workspace’s links can open these, as well as mailto, tel and sms."
            {...form.field("appSchemes")}
          />
        )}
        <Submit form={form} mr="auto">
          Save app settings
        </Submit>
      </Form>
    </Section>
  );
}
