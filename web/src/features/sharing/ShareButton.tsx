import { SegmentedControl, Stack, Text } from "@mantine/core";
import { Share2 } from "lucide-react";
import { useState } from "react";
import { DialogButton } from "@/components/Dialog";
import { dimensions } from "@/features/analytics/dimensions";
import { useNameOf } from "@/features/analytics/routes";
import type { Source } from "@/features/analytics/source";
import { useStatsView } from "@/features/analytics/view";
import { useWorkspace } from "@/features/workspace/current";
import { MailForm } from "./MailForm";
import { PageForm } from "./PageForm";

/** With neither, it shares the whole workspace's figures. The filters on screen always come along. */
type Props = { linkId?: string; scope?: Source["scope"] };

export function ShareButton(props: Props) {
  const mayShare = useWorkspace().can("SETTINGS_WRITE");
  return (
    <DialogButton
      label={mayShare ? "Share" : "Mail me"}
      title={mayShare ? "Share these figures" : "Mail me these figures"}
      button={{ leftSection: <Share2 /> }}
    >
      {(close) => <Sharing {...props} mayShare={mayShare} close={close} />}
    </DialogButton>
  );
}

function Sharing({ linkId, scope = {}, mayShare, close }: Props & { mayShare: boolean; close: () => void }) {
  const [way, setWay] = useState(mayShare ? "page" : "mail");
  const { filter = [] } = useStatsView().view;
  const nameOf = useNameOf();
  const shown = { linkId, selection: { ...scope, filter } };
  const whole = linkId ? "This link" : scope.campaignId ? "This campaign" : "The whole workspace";
  const narrowing = [
    scope.domain && `Domain: ${scope.domain}`,
    scope.tag && `Tag: ${scope.tag}`,
    ...filter.map(({ by, value }) => `${dimensions[by].label}: ${nameOf(by, value)}`),
  ].filter(Boolean);
  return (
    <Stack>
      {mayShare && (
        <SegmentedControl
          aria-label="Share as"
          data={[
            { value: "page", label: "A page" },
            { value: "mail", label: "A regular mail" },
          ]}
          value={way}
          onChange={setWay}
        />
      )}
      <Text fw={500}>
        {narrowing.length > 0
          ? `Only ${linkId || scope.campaignId ? `${whole.toLowerCase()}, with ` : ""}${narrowing.join(" · ")}`
          : whole}
      </Text>
      {way === "page" ? <PageForm {...shown} /> : <MailForm shown={shown} mayShare={mayShare} close={close} />}
    </Stack>
  );
}
