import { Button, ColorInput, FileInput, Group, NativeSelect, SimpleGrid, Skeleton, Stack, Text } from "@mantine/core";
import { useSetState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { useSend } from "@/api/client";
import { download } from "@/components/download";
import { Notice } from "@/components/Notice";
import { fitLogo } from "@/features/domains/logo";
import classes from "../links.module.css";
import { LinkQrCode } from "./operations";
import { useLiveQuery } from "./useLiveQuery";

const sizes = [128, 256, 512, 1024, 2048, 4096].map((size) => ({ value: String(size), label: `${size} pixels` }));
const margins = Array.from({ length: 17 }, (_, squares) => String(squares));
const logoLimits = { width: 512, height: 512, maxBytes: 128 * 1024 };
const plain = { size: 512, margin: 4, foreground: "#000000", background: "#ffffff", logo: null as string | null };

export function QrPanel({ id, code }: { id: string; code: string }) {
  const send = useSend();
  const [style, setStyle] = useSetState(plain);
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
          <SimpleGrid cols={2} spacing="sm">
            <NativeSelect
              label="Size"
              data={sizes}
              value={style.size}
              onChange={({ target }) => setStyle({ size: Number(target.value) })}
            />
            <NativeSelect
              label="Margin, in squares"
              data={margins}
              value={style.margin}
              onChange={({ target }) => setStyle({ margin: Number(target.value) })}
            />
            <Colour label="Colour" initial={plain.foreground} onChange={(foreground) => setStyle({ foreground })} />
            <Colour label="Background" initial={plain.background} onChange={(background) => setStyle({ background })} />
          </SimpleGrid>
          <Logo onChange={(logo) => setStyle({ logo })} />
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

/** Tells only of whole colours, so that a half-typed one does not blank the preview. */
function Colour({ label, initial, onChange }: { label: string; initial: string; onChange: (hex: string) => void }) {
  return <ColorInput label={label} defaultValue={initial} withEyeDropper={false} onChangeEnd={onChange} />;
}

function Logo({ onChange }: { onChange: (logo: string | null) => void }) {
  const [problem, setProblem] = useState<string>();
  async function choose(file: File | null) {
    setProblem(undefined);
    try {
      onChange(file && (await fitLogo(file, logoLimits)));
    } catch {
      onChange(null);
      setProblem("That file is not a picture that this browser can read.");
    }
  }
  return (
    <FileInput
      label="Logo"
      placeholder="Choose a picture"
      accept="image/*"
      clearable
      clearButtonProps={{ "aria-label": "Remove the logo" }}
      error={problem}
      onChange={choose}
    />
  );
}

// The content security policy does not let `fetch` read a `data:` URL.
function fileOf(dataUrl: string) {
  const [, type, base64 = ""] = /^data:(.*?);base64,(.*)$/.exec(dataUrl) ?? [];
  if (!type) throw new Error("The QR code could not be saved.");
  return new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type });
}
