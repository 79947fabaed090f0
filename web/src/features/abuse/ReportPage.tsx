import { useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { send } from "@/api/client";
import { type BlockReason, graphql, Problem } from "@/api/graphql";
import { Form, Submit, useActionForm } from "@/components/Form";
import { EmailField } from "@/features/auth/fields";
import { PublicPage } from "@/shell/PublicPage";
import { MessageField, ReasonField, ShortUrlField } from "./fields";

const LinkReport = graphql(
  `mutation LinkReport($input: LinkReportInput!) { linkReport(input: $input) { userErrors { ...Problem } } }`,
  [Problem],
);

export default function ReportPage() {
  const { link = "" } = useSearch({ from: "/report" });
  const [sent, setSent] = useState(false);
  const form = useActionForm({
    initialValues: { shortUrl: link, reason: "PHISHING" as BlockReason, message: "", email: "" },
    submit: async (values) =>
      (await send(LinkReport, { input: { ...values, email: values.email.trim() || null } })).linkReport,
    onSuccess: () => setSent(true),
  });

  if (sent) return <PublicPage title="Thank you for your report" description="An analyst will look at the link." />;
  return (
    <PublicPage title="Report a link" description="Tell us about a short link that leads somewhere harmful.">
      <Form form={form}>
        <ShortUrlField {...form.field("shortUrl")} />
        <ReasonField label="What is wrong with it?" {...form.field("reason")} />
        <MessageField label="Details" description="Optional. Where did you find it?" {...form.field("message")} />
        <EmailField description="Optional, in case we have a question." {...form.field("email")} />
        <Submit form={form}>Send report</Submit>
      </Form>
    </PublicPage>
  );
}
