import { Checkbox, ColorInput, NativeSelect, SimpleGrid, Textarea } from "@mantine/core";
import { PictureField } from "@/components/PictureField";
import type { SavedStyle } from "./operations";

export type Style = Omit<SavedStyle, "name" | "isDefault">;

export const plainStyle: Style = {
  ...{ size: 512, margin: 4, foreground: "#000000", background: "#ffffff" },
  ...{ logo: "", frame: false, caption: "" },
};

export const styleOf = ({ name, isDefault, ...style }: SavedStyle): Style => style;

const sizes = [128, 256, 512, 1024, 2048, 4096];
const margins = Array.from({ length: 17 }, (_, squares) => String(squares));
const logoLimits = { width: 512, height: 512, maxBytes: 128 * 1024 };

/** A colour is told of only once it is whole, so that a half-typed one does not blank a preview. */
export function StyleFields({ style, onChange }: { style: Style; onChange: (patch: Partial<Style>) => void }) {
  return (
    <>
      <SimpleGrid cols={2} spacing="sm">
        <NativeSelect
          label="Size"
          data={[...new Set([...sizes, style.size])].map((size) => ({ value: String(size), label: `${size} pixels` }))}
          value={style.size}
          onChange={({ target }) => onChange({ size: Number(target.value) })}
        />
        <NativeSelect
          label="Margin, in squares"
          data={margins}
          value={style.margin}
          onChange={({ target }) => onChange({ margin: Number(target.value) })}
        />
        <ColorInput
          label="Colour"
          defaultValue={style.foreground}
          withEyeDropper={false}
          onChangeEnd={(foreground) => onChange({ foreground })}
        />
        <ColorInput
          label="Background"
          defaultValue={style.background}
          withEyeDropper={false}
          onChangeEnd={(background) => onChange({ background })}
        />
      </SimpleGrid>
      <PictureField label="Logo" limits={logoLimits} value={style.logo} onChange={(logo) => onChange({ logo })} />
      <CaptionField value={style.caption} onChange={(caption) => onChange({ caption })} />
      <Checkbox label="Frame" checked={style.frame} onChange={({ target }) => onChange({ frame: target.checked })} />
    </>
  );
}

export function CaptionField({ value, onChange }: { value: string; onChange: (caption: string) => void }) {
  return (
    <Textarea
      label="Caption"
      description="In any script. {title} and {link} stand for each link’s own."
      rows={2}
      maxLength={200}
      dir="auto"
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
