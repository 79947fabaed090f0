import { Button, Checkbox, Group, Text } from "@mantine/core";
import { LockKeyhole, type LucideIcon, MousePointerClick, Signpost, Split } from "lucide-react";
import { useSend } from "@/api/client";
import { CopyIconButton } from "@/components/Copy";
import { Status } from "@/components/Notice";
import { TextLink } from "@/components/RouterLinks";
import { Row } from "@/components/Rows";
import { readable, shortName } from "@/components/shortUrls";
import { Time } from "@/components/Time";
import { count, withoutScheme } from "@/components/text";
import { useAction } from "@/components/useAction";
import { Sparkline } from "@/features/analytics/Sparkline";
import { useWorkspace } from "@/features/workspace/current";
import { TagLinks } from "../TagLinks";
import { type LinkView, linkStates } from "../view";
import { LinkUndelete, type ListedLink } from "./operations";
import type { Selection } from "./selection";

type Props = { link: ListedLink; view: LinkView };

export function LinkRow({ link, view, selection }: Props & { selection?: Selection }) {
  const tenantId = useWorkspace().id;
  const name = shortName(link.shortUrl);
  const { label, tone } = linkStates[link.state];
  return (
    <Row
      control={
        selection && (
          <Checkbox
            aria-label={`Select ${name}`}
            checked={selection.has(link)}
            onChange={() => selection.toggle(link)}
          />
        )
      }
      title={
        <Group gap={4} wrap="nowrap">
          <TextLink
            to="/w/$tenantId/links/$linkId"
            params={{ tenantId, linkId: link.id }}
            c="inherit"
            fw={550}
            truncate
          >
            {name}
          </TextLink>
          <CopyIconButton value={readable(link.shortUrl)} label={`Copy ${name}`} />
          {link.hasPassword && <Mark icon={LockKeyhole} label="Has a password" />}
          {link.rules.length > 0 && <Mark icon={Signpost} label={`Has ${count(link.rules.length, "rule")}`} />}
          {link.variants.length > 0 && <Mark icon={Split} label={`Split ${link.variants.length} ways`} />}
        </Group>
      }
      detail={<Detail link={link} view={view} />}
    >
      {!link.domainVerified && <Status tone="bad">Domain not verified</Status>}
      {link.broken && <Status tone="warn">Broken destination</Status>}
      {link.state !== "ACTIVE" && <Status tone={tone}>{label}</Status>}
      <Text c="dimmed" fz={13} visibleFrom="sm">
        <Time value={link.createdAt} />
      </Text>
      <Sparkline days={link.recentDays} />
      <Group gap={6} fz={13} miw={{ sm: 116 }} justify="flex-end">
        <MousePointerClick color="var(--mantine-color-dimmed)" />
        {count(link.clicks, "click")}
      </Group>
    </Row>
  );
}

export function DeletedRow({ link, view, canChange }: Props & { canChange: boolean }) {
  const send = useSend();
  const name = shortName(link.shortUrl);
  const undelete = useAction(async () => (await send(LinkUndelete, { id: link.id })).linkUndelete, `${name} is back`);
  return (
    <Row title={name} detail={<Detail link={link} view={view} />}>
      {link.deletedAt && (
        <Text c="dimmed" fz={13}>
          Deleted <Time value={link.deletedAt} />
        </Text>
      )}
      {canChange && (
        <Button
          variant="default"
          size="xs"
          aria-label={`Bring back ${name}`}
          loading={undelete.isPending}
          onClick={() => undelete.mutate()}
        >
          Bring back
        </Button>
      )}
    </Row>
  );
}

function Detail({ link, view }: Props) {
  return (
    <>
      <Text inherit truncate>
        {link.title && `${link.title} · `}
        {withoutScheme(link.url)}
      </Text>
      <TagLinks tags={link.tags} view={view} />
    </>
  );
}

function Mark({ icon: Icon, label }: { icon: LucideIcon; label: string }) {
  return (
    <Group role="img" aria-label={label} title={label} c="dimmed" flex="none" px={2}>
      <Icon />
    </Group>
  );
}
