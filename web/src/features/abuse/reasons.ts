import type { BlockReason } from "@/api/graphql";

/** `cause` finishes the sentence "This link was blocked…". */
export const blockReasons: Record<BlockReason, { label: string; cause: string }> = {
  PHISHING: { label: "Phishing", cause: "for phishing" },
  MALWARE: { label: "Malware", cause: "for leading to malware" },
  SPAM: { label: "Spam", cause: "for spam" },
  LEGAL: { label: "Legal", cause: "by a legal order" },
  OTHER: { label: "Other abuse", cause: "for breaking the terms of use" },
};
