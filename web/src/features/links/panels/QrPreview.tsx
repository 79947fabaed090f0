import { Skeleton, Stack } from "@mantine/core";
import { QrCode } from "lucide-react";
import { useGraphQuery } from "@/api/queries";
import { DialogButton } from "@/components/Dialog";
import classes from "../links.module.css";
import { LinkQrCode } from "./operations";
import { QrPanel } from "./QrPanel";

/** The link's code, and the way to style and download it. */
export function QrPreview({ id, code }: { id: string; code: string }) {
  const qrCode = useGraphQuery(LinkQrCode, { id }, { refetchInterval: false }).data?.link?.qrCode;
  return (
    <Stack gap={8}>
      {qrCode ? (
        <img className={classes.qr} src={qrCode.dataUrl} alt="The link’s code" />
      ) : (
        <Skeleton className={classes.qr} />
      )}
      <DialogButton label="QR code" title="QR code" size="xl" button={{ size: "xs", leftSection: <QrCode /> }}>
        {() => <QrPanel id={id} code={code} />}
      </DialogButton>
    </Stack>
  );
}
