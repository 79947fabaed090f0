import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { Lock } from "lucide-react";
import { useEffect } from "react";
import { useTenantId } from "@/api/client";
import { pollEvery } from "@/api/queries";
import { hasCode } from "@/api/transport";
import { Notice } from "@/components/Notice";
import { Page } from "@/components/Page";
import { Empty, Failure, Loading } from "@/components/QueryState";
import { ButtonLink } from "@/components/RouterLinks";
import { SuspensionNotice } from "@/features/abuse/SuspensionNotice";
import { ViewingNotice } from "@/features/operator/ViewAs";
import { rememberWorkspace, useCurrentMembership, WorkspaceContext, workspaceQuery } from "./current";

export function WorkspaceLayout() {
  const tenantId = useTenantId();
  const { data, error, refetch } = useQuery({ ...workspaceQuery(tenantId), refetchInterval: pollEvery });
  const tenant = data?.tenant;
  const place = useCurrentMembership();
  const sandboxOf = place?.sandboxOf;
  useEffect(() => {
    if (tenant) rememberWorkspace(sandboxOf ?? tenant.id);
  }, [tenant, sandboxOf]);

  if (place && place.id === tenantId && place.needsTwoStep) {
    const account = <ButtonLink to="/account">Go to your account</ButtonLink>;
    return (
      <Page title={place.name}>
        <Empty icon={<Lock />} title="This needs two-step verification" action={account}>
          Its organisation requires it. Turn it on, or sign in with a passkey.
        </Empty>
      </Page>
    );
  }
  if (hasCode(error, "FORBIDDEN")) {
    const home = (
      <ButtonLink to="/" variant="default">
        Go to your links
      </ButtonLink>
    );
    return (
      <Page title="Workspace not found">
        <Empty icon={<Lock />} title="You are not a member of this workspace" action={home}>
          Ask one of its admins for an invitation.
        </Empty>
      </Page>
    );
  }
  if (!tenant) return error ? <Failure error={error} retry={refetch} /> : <Loading />;
  return (
    // The key keeps one workspace's drafts and lists from showing in the next.
    <WorkspaceContext key={tenant.id} value={tenant}>
      <Stack gap="lg">
        {place?.id === tenant.id && "expiresAt" in place && (
          <ViewingNotice tenantId={tenant.id} until={place.expiresAt} />
        )}
        {tenant.suspended && <SuspensionNotice />}
        {sandboxOf && (
          <Notice tone="warn">This is a sandbox. Its links are free, last a day and lead only to a test page.</Notice>
        )}
        <Outlet />
      </Stack>
    </WorkspaceContext>
  );
}
