import { useSend } from "@/api/client";
import { ShareButton } from "@/features/sharing/ShareButton";
import { useWorkspace } from "@/features/workspace/current";
import { Dashboard } from "./Dashboard";
import { LinkCsv, LinkStats } from "./operations";
import { RouteNames, useRouteNames } from "./routes";

export function LinkDashboard({ id, code }: { id: string; code: string }) {
  const send = useSend();
  const routes = useRouteNames(id);
  const routed = routes.size > 0;
  return (
    <RouteNames value={routes}>
      <Dashboard
        subject={`${routed ? "routed link" : "link"} ${id}`}
        name={code}
        timeZone={useWorkspace().timeZone}
        ofLink
        read={async (question) => (await send(LinkStats, { id, routed, ...question })).link?.stats}
        readCsv={async (question) => (await send(LinkCsv, { id, ...question })).link?.stats.csv}
        actions={<ShareButton linkId={id} />}
      />
    </RouteNames>
  );
}
