import type { ReactNode } from "react";
import { useService } from "@/api/viewer";
import { Notice } from "@/components/Notice";
import { TextLink } from "@/components/RouterLinks";
import { PublicPage } from "@/shell/PublicPage";

export const backToSignIn = <TextLink to="/sign-in">Back to sign-in</TextLink>;

export function LocalMailNotice() {
  if (!useService().mailIsLocal) return null;
  return (
    <Notice tone="warn">No mail server is set up here, so the link is printed in the server’s log instead.</Notice>
  );
}

export function MailSent({ children }: { children: ReactNode }) {
  const { mailIsLocal } = useService();
  return (
    <PublicPage title="Check your email" description={children} footer={backToSignIn}>
      {mailIsLocal && <LocalMailNotice />}
    </PublicPage>
  );
}
