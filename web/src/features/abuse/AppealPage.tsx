import { useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import { Form, Submit, useActionForm } from "@/components/Form";
import { EmailField } from "@/features/auth/fields";
import { PublicPage } from "@/shell/PublicPage";
import { LinkAppeal } from "./Appeal";
import { MessageField, ShortUrlField } from "./fields";

export default function AppealPage() {
  const { link = "" } = useSearch({ from: "/appeal" });
  const [sent, setSent] = useState(false);
  const form = useActionForm({
    initialValues: { shortUrl: link, message: "", email: "" },
    submit: async (values) =>
      (await send(LinkAppeal, { input: { ...values, email: values.email.trim() || null } })).linkAppeal,
    onSuccess: () => setSent(true),
  });

  if (sent) {
    return <PublicPage title="Your appeal was sent" description="The link stays blocked until an analyst decides." />;
  }
  return (
    <PublicPage title="Appeal a block" description="If a link was blocked by mistake, an analyst can restore it.">
      <Form form={form}>
        <ShortUrlField {...form.field("shortUrl")} />
        <MessageField label="Why is this a mistake?" {...form.field("message")} />
        <EmailField description="Optional. We send the outcome there." {...form.field("email")} />
        <Submit form={form}>Send appeal</Submit>
      </Form>
    </PublicPage>
  );
}
