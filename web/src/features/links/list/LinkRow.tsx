import { Button, Checkbox, Group, Text } from "@mantine/core";
import { Globe, LockKeyhole, type LucideIcon, Signpost, Split } from "lucide-react";
import type { ReactNode } from "react";
import { useSend } from "@/api/client";
import { CopyIconButton } from "@/components/Copy";
import { Status } from "@/components/Notice";
import { TextLink } from "@/components/RouterLinks";
import { readable, shortName } from "@/components/shortUrls";
import { Time } from "@/components/Time";
import { count } from "@/components/text";
import { useAction } from "@/components/useAction";
import { Sparkline } from "@/features/analytics/Sparkline";
import { useWorkspace } from "@/features/workspace/current";
import { TagLinks } from "../TagLinks";
import { destinationInWords, type LinkView, statusOf } from "../view";
import classes from "./list.module.css";
import { LinkUndelete, type ListedLink } from "./operations";
import { RowMenu } from "./RowMenu";
import type { Selection } from "./selection";

/** There is no `selection` for someone who can change nothing. */
type Props = { link: ListedLink; icon?: string | null; view: LinkView; selection?: Selection };

export function LinkRow(props: Props) {
  const { link, selection } = props;
  const tenantId = useWorkspace().id;
  const name = shortName(link.shortUrl);
  const { label, tone } = statusOf(link);
  const title = (
    <>
      <TextLink
        to="/w/$tenantId/links/$linkId"
        params={{ tenantId, linkId: link.id }}
        c="inherit"
        fw={550}
        lh="24px"
        truncate
      >
        {name}
      </TextLink>
      <CopyIconButton value={readable(link.shortUrl)} label={`Copy ${name}`} size={24} />
      {link.hasPassword && <Mark icon={LockKeyhole} label="Has a password" />}
      {link.rules.length > 0 && <Mark icon={Signpost} label={`Has ${count(link.rules.length, "rule")}`} />}
      {link.variants.length > 0 && <Mark icon={Split} label={`Split ${link.variants.length} ways`} />}
      {!link.domainVerified && <Status tone="bad">Domain not verified</Status>}
      {link.broken && <Status tone="warn">Broken destination</Status>}
      {link.state !== "ACTIVE" && <Status tone={tone}>{label}</Status>}
    </>
  );
  return (
    <Frame {...props} title={title}>
      <Group gap="sm" wrap="nowrap" flex="none" visibleFrom="sm">
        <Text c="dimmed" inherit>
          <Time value={link.createdAt} />
        </Text>
        <Sparkline days={link.recentDays} />
      </Group>
      <span className={classes.clicks}>{count(link.clicks, "click")}</span>
      <RowMenu link={link} canChange={!!selection} />
    </Frame>
  );
}

export function DeletedRow(props: Props) {
  const { link, selection } = props;
  const send = useSend();
  const name = shortName(link.shortUrl);
  const undelete = useAction(async () => (await send(LinkUndelete, { id: link.id })).linkUndelete, `${name} is back`);
  return (
    <Frame
      {...props}
      title={
        <Text fw={550} truncate>
          {name}
        </Text>
      }
    >
      {link.deletedAt && (
        <Text c="dimmed" inherit flex="none" visibleFrom="sm">
          Deleted <Time value={link.deletedAt} />
        </Text>
      )}
      {selection && (
        <Button
          variant="default"
          size="xs"
          flex="none"
          aria-label={`Bring back ${name}`}
          loading={undelete.isPending}
          onClick={() => undelete.mutate()}
        >
          Bring back
        </Button>
      )}
    </Frame>
  );
}

const tagsShown = 3;

function Frame({ link, icon, view, selection, title, children }: Props & { title: ReactNode; children: ReactNode }) {
  return (
    <li className={classes.row}>
      {selection && (
        <Checkbox
          aria-label={`Select ${shortName(link.shortUrl)}`}
          size="xs"
          checked={selection.has(link)}
          onChange={() => selection.toggle(link)}
        />
      )}
      {icon ? (
        <img className={classes.icon} src={icon} alt="" />
      ) : (
        <span className={classes.icon}>
          <Globe />
        </span>
      )}
      <div className={classes.text}>
        <div className={classes.line}>{title}</div>
        <Text c="dimmed" inherit truncate>
          {link.title && `${link.title} · `}
          {destinationInWords(link.url)}
        </Text>
      </div>
      <Group gap={4} wrap="nowrap" maw="30%" visibleFrom="sm" className="hidden-if-empty">
        <TagLinks tags={link.tags.slice(0, tagsShown)} view={view} justify="flex-end" />
        {link.tags.length > tagsShown && (
          <Text c="dimmed" inherit>
            +{link.tags.length - tagsShown}
          </Text>
        )}
      </Group>
      {children}
    </li>
  );
}

function Mark({ icon: Icon, label }: { icon: LucideIcon; label: string }) {
  return (
    <Group role="img" aria-label={label} title={label} c="dimmed" flex="none" px={2}>
      <Icon />
    </Group>
  );
}
