import { Button, Group, NativeSelect, SimpleGrid, Skeleton, Stack, Text } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { useGraphQuery } from "@/api/queries";
import { download } from "@/components/download";
import { Notice } from "@/components/Notice";
import { QueryState } from "@/components/QueryState";
import { QrStyles, type SavedStyle } from "@/features/print/operations";
import { SaveStyle } from "@/features/print/SaveStyle";
import { plainStyle, StyleFields, styleOf } from "@/features/print/StyleFields";
import classes from "../links.module.css";
import { LinkQrCode } from "./operations";
import { useLiveQuery } from "./useLiveQuery";

type Props = { id: string; code: string };

export function QrPanel(props: Props) {
  return (
    <QueryState query={useGraphQuery(QrStyles, {}, { refetchInterval: false })}>
      {({ tenant }) => <Studio {...props} saved={tenant.qrStyles} />}
    </QueryState>
  );
}

function Studio({ id, code, saved }: Props & { saved: SavedStyle[] }) {
  const send = useSend();
  const [base, setBase] = useState(saved.find(({ isDefault }) => isDefault));
  const [style, setStyle] = useSetState(base ? styleOf(base) : plainStyle);
  function beginFrom(name: string) {
    const chosen = saved.find((one) => one.name === name);
    setBase(chosen);
    setStyle(chosen ? styleOf(chosen) : plainStyle);
  }
  const { data, error, outdated } = useLiveQuery(LinkQrCode, { id, style });
  const qrCode = data?.link?.qrCode;
  const save = useMutation({
    mutationFn: async (format: "SVG" | "PNG") => {
      const { link } = await send(LinkQrCode, { id, style: { ...style, format } });
      if (!link) throw new Error("This link has been deleted.");
      download(`qr-${code}.${format.toLowerCase()}`, fileOf(link.qrCode.dataUrl));
    },
  });
  const problem = error ?? save.error;

  return (
    <Stack>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        <Stack gap="xs" aria-busy={outdated}>
          {qrCode ? (
            <img className={classes.qr} src={qrCode.dataUrl} alt={`QR code of ${qrCode.text}`} />
          ) : (
            <Skeleton className={classes.qr} animate={!error} />
          )}
          <Text c="dimmed" fz={13} ta="center">
            Scans are shown apart in this link’s figures.
          </Text>
        </Stack>
        <Stack gap="sm">
          {saved.length > 0 && (
            <NativeSelect
              label="Style"
              data={[{ value: "", label: "Plain" }, ...saved.map(({ name }) => name)]}
              value={base?.name ?? ""}
              onChange={({ target }) => beginFrom(target.value)}
            />
          )}
          <Stack key={base?.name} gap="sm">
            <StyleFields style={style} onChange={setStyle} />
          </Stack>
          <Group gap="xs" grow mt="xs">
            {(["SVG", "PNG"] as const).map((format) => (
              <Button
                key={format}
                aria-label={`Download ${format}`}
                leftSection={<Download />}
                loading={save.isPending && save.variables === format}
                onClick={() => save.mutate(format)}
              >
                {format}
              </Button>
            ))}
          </Group>
        </Stack>
      </SimpleGrid>
      <SaveStyle key={base?.name} style={style} base={base} first={saved.length === 0} />
      {problem && <Notice tone="bad">{problem.message}</Notice>}
      <Stack gap="xs" role="status">
        {qrCode?.warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
      </Stack>
    </Stack>
  );
}

// The content security policy does not let `fetch` read a `data:` URL.
function fileOf(dataUrl: string) {
  const [, type, base64 = ""] = /^data:(.*?);base64,(.*)$/.exec(dataUrl) ?? [];
  if (!type) throw new Error("The QR code could not be saved.");
  return new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type });
}
