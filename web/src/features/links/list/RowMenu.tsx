import { ActionIcon, Menu } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { CopyPlus, Ellipsis, Pencil, QrCode } from "lucide-react";
import { useState } from "react";
import { useGraphQuery } from "@/api/queries";
import { Dialog } from "@/components/Dialog";
import { QueryState } from "@/components/QueryState";
import { shortName } from "@/components/shortUrls";
import { useWorkspace } from "@/features/workspace/current";
import { CreateLink } from "../CreateLink";
import { LinkToEdit } from "../editor/operations";
import { valuesOf } from "../editor/values";
import { QrPanel } from "../panels/QrPanel";
import type { ListedLink } from "./operations";

export function RowMenu({ link, canChange }: { link: ListedLink; canChange: boolean }) {
  const navigate = useNavigate();
  const params = { tenantId: useWorkspace().id, linkId: link.id };
  const name = shortName(link.shortUrl);
  const [tool, open] = useState<"QR code of" | "Duplicate">();
  return (
    <>
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon aria-label={`More for ${name}`}>
            <Ellipsis />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {canChange && (
            <Menu.Item
              leftSection={<Pencil />}
              onClick={() => navigate({ to: "/w/$tenantId/links/$linkId", params, hash: "edit" })}
            >
              Edit
            </Menu.Item>
          )}
          <Menu.Item leftSection={<QrCode />} onClick={() => open("QR code of")}>
            QR code
          </Menu.Item>
          {canChange && (
            <Menu.Item leftSection={<CopyPlus />} onClick={() => open("Duplicate")}>
              Duplicate
            </Menu.Item>
          )}
        </Menu.Dropdown>
      </Menu>
      {tool && (
        <Dialog opened onClose={() => open(undefined)} title={`${tool} ${name}`} size="xl">
          {tool === "Duplicate" ? <Duplicate link={link} /> : <QrPanel id={link.id} code={link.code} />}
        </Dialog>
      )}
    </>
  );
}

/** No password can be read, so the form asks for one if the link has one. */
function Duplicate({ link: { id, hostname } }: { link: ListedLink }) {
  return (
    <QueryState query={useGraphQuery(LinkToEdit, { id }, { refetchInterval: false })}>
      {({ link }) => link && <CreateLink key={link.revision} copyOf={{ ...valuesOf(link), domain: hostname }} />}
    </QueryState>
  );
}
