import { Button, type ButtonProps } from "@mantine/core";
import { Download } from "lucide-react";
import { fetchFile, useTenantId } from "@/api/client";
import { download } from "./download";
import { useAction } from "./useAction";

/** Saves a file from the REST API. */
export function DownloadButton({ path, name, ...button }: ButtonProps & { path: string; name: string }) {
  const tenantId = useTenantId();
  const save = useAction(async () => {
    download(name, await fetchFile(path, tenantId));
    return { userErrors: [] };
  }, `Saved ${name}`);
  return (
    <Button
      variant="default"
      leftSection={<Download />}
      loading={save.isPending}
      onClick={() => save.mutate()}
      {...button}
    />
  );
}
