import { useSend } from "@/api/client";
import { useWorkspace } from "@/features/workspace/current";
import { Dashboard } from "./Dashboard";
import { LinkCsv, LinkStats } from "./operations";
import { ShareButton } from "./ShareButton";

export function LinkDashboard({ id, code }: { id: string; code: string }) {
  const send = useSend();
  return (
    <Dashboard
      subject={`link ${id}`}
      name={code}
      timeZone={useWorkspace().timeZone}
      ofLink
      read={async (question) => (await send(LinkStats, { id, ...question })).link?.stats}
      readCsv={async (question) => (await send(LinkCsv, { id, ...question })).link?.stats.csv}
      actions={<ShareButton linkId={id} />}
    />
  );
}
