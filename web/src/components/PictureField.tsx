import { FileInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { fitPicture } from "./pictures";

type Props = {
  label: string;
  limits?: Parameters<typeof fitPicture>[1];
  /** A `data:` URL, or empty. */
  value: string;
  onChange: (value: string) => void;
  error?: ReactNode;
};

export function PictureField({ label, limits, value, onChange, error }: Props) {
  const [file, setFile] = useState(() => new File([], `The saved ${label.toLowerCase()}`));
  const [problem, setProblem] = useState<string>();
  async function pick(picked: File | null) {
    setProblem(undefined);
    try {
      onChange(picked ? await fitPicture(picked, limits) : "");
      if (picked) setFile(picked);
    } catch {
      setProblem("That file cannot be read as a picture. Try a PNG, JPEG, WebP or SVG.");
    }
  }
  return (
    <FileInput
      label={label}
      placeholder="Choose a picture"
      description="It is scaled down to fit."
      accept="image/png,image/jpeg,image/webp,image/svg+xml"
      clearable
      clearButtonProps={{ "aria-label": `Remove the ${label.toLowerCase()}` }}
      value={value ? file : null}
      onChange={pick}
      error={problem ?? error}
    />
  );
}
