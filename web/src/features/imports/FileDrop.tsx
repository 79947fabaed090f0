import { Button, FileButton, Progress, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { FileUp } from "lucide-react";
import { type DragEvent, useEffect, useRef, useState } from "react";
import { uploadFile } from "@/api/client";
import { readAgain } from "@/api/queries";
import { Notice } from "@/components/Notice";
import { Tile } from "@/components/Rows";
import { useWorkspace } from "@/features/workspace/current";
import classes from "./imports.module.css";
import { useOpenImport } from "./useImport";

const maxBytes = 2 ** 30;

function useUpload() {
  const tenantId = useWorkspace().id;
  const open = useOpenImport();
  const [share, setShare] = useState(0);
  const attempt = useRef<AbortController>(undefined);
  // Otherwise an upload that was left behind would open its page over another screen.
  useEffect(() => () => attempt.current?.abort(), []);

  const upload = useMutation({
    onSettled: () => void readAgain(["imports"]),
    mutationFn: async ([file, ...others]: File[]) => {
      if (!file || others.length > 0) throw new Error("Drop one file at a time.");
      if (file.size === 0) throw new Error(`${file.name} is empty.`);
      if (file.size > maxBytes) throw new Error(`${file.name} is over 1 GB. Split it, and import each part.`);
      setShare(0);
      attempt.current = new AbortController();
      const path = `/v1/imports?${new URLSearchParams({ name: file.name })}`;
      return uploadFile<{ id: string }>(path, { file, signal: attempt.current.signal, onProgress: setShare }, tenantId);
    },
    onSuccess: ({ id }) => open(id),
  });

  function cancel() {
    upload.reset();
    attempt.current?.abort();
  }
  return { upload, share, cancel };
}

export function FileDrop() {
  const { upload, share, cancel } = useUpload();
  const [hovered, setHovered] = useState(false);

  function hover(event: DragEvent) {
    event.preventDefault();
    setHovered(true);
  }
  function drop(event: DragEvent) {
    event.preventDefault();
    setHovered(false);
    if (!upload.isPending) upload.mutate([...event.dataTransfer.files]);
  }

  return (
    <>
      {upload.error && <Notice tone="bad">{upload.error.message}</Notice>}
      <Stack
        className={classes.drop}
        mod={{ hovered }}
        align="center"
        justify="center"
        gap="xs"
        onDragOver={hover}
        onDragLeave={() => setHovered(false)}
        onDrop={drop}
      >
        {upload.isPending ? (
          <>
            <Text fw={500}>
              Uploading {upload.variables[0]?.name}: {Math.floor(share * 100)}%
            </Text>
            <Progress aria-label="Upload" value={Math.floor(share * 100)} w="100%" maw={360} />
            <Button variant="default" onClick={cancel}>
              Cancel
            </Button>
          </>
        ) : (
          <>
            <Tile>
              <FileUp />
            </Tile>
            <Text fw={500}>Drop a CSV, TSV, xlsx or JSON file here</Text>
            <FileButton key={upload.submittedAt} onChange={(file) => file && upload.mutate([file])}>
              {(props) => <Button {...props}>Choose a file</Button>}
            </FileButton>
            <Text c="dimmed" fz={13}>
              Up to 1 GB and 5,000,000 rows, or 10 MB and 100,000 rows until the workspace is funded. Exports of Bitly,
              Dub, Kutt, Shlink and YOURLS are recognised, as are nginx maps and _redirects files.
            </Text>
          </>
        )}
      </Stack>
    </>
  );
}
