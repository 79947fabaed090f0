import { Notice } from "@/components/Notice";
import { Time } from "@/components/Time";
import { AppealButton } from "@/features/abuse/Appeal";
import { blockReasons } from "@/features/abuse/reasons";
import { PausedNotice } from "@/features/trust/Limits";
import type { LinkDetail } from "./operations";

/** What is wrong with a link, and what its owner can do about it. */
export function LinkNotices({ link: { shortUrl, block, broken, backupInUse, domainVerified } }: { link: LinkDetail }) {
  return (
    <>
      {block ? (
        <Notice tone="bad" action={!block.appealed && <AppealButton shortUrl={shortUrl} title="Appeal the block" />}>
          This link was blocked {blockReasons[block.reason].cause}.{" "}
          {block.appealed ? "An appeal is waiting for an analyst." : "Only an analyst can lift that."}
        </Notice>
      ) : (
        <PausedNotice />
      )}
      {broken && (
        <Notice tone="warn">
          The destination {broken.url} has been failing since <Time value={broken.since} precise />. {broken.problem}
          {backupInUse && ` Until it is back, visitors go to ${backupInUse}.`}
        </Notice>
      )}
      {!domainVerified && (
        <Notice tone="bad">
          This link’s domain was removed or has passed to someone else, so visitors get 404. It works again once the
          domain is added and verified here.
        </Notice>
      )}
    </>
  );
}
