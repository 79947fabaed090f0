import { ActionIcon, Button, Group, Input, NumberInput, Text } from "@mantine/core";
import { Plus, Trash2 } from "lucide-react";
import { percent } from "@/features/analytics/format";
import { UrlField } from "./fields";
import { type LinkForm, type LinkValues, newVariant } from "./values";

const maxVariants = 10;

export function sharesOf({ variants }: LinkValues) {
  const total = variants.reduce((sum, { weight }) => sum + Number(weight), 0);
  return variants.map(({ weight }) => percent(total > 0 ? Number(weight) / total : 0));
}

export function SplitFields({ form }: { form: LinkForm }) {
  const { values, errors, setFieldValue, removeListItem } = form.fields;
  const { variants } = values;
  const shares = sharesOf(values);
  const isSplit = variants.length > 0;
  const add = () => setFieldValue("variants", [...(isSplit ? variants : [newVariant(values.url)]), newVariant()]);
  return (
    <>
      <Text c="dimmed">
        The variants share the visitors whom no rule takes, in place of the destination. A visitor keeps getting the
        same one.
      </Text>
      {variants.map(({ key }, index) => (
        <Group key={key} role="group" aria-label={`Variant ${index + 1}`} gap="xs" align="flex-start">
          <UrlField
            aria-label="URL"
            placeholder="https://"
            flex="1 1 16rem"
            {...form.field(`variants.${index}.url`)}
            error={errors[`variants.${index}.url`] ?? errors[`variants.${index}`]}
          />
          <NumberInput
            aria-label="Weight"
            leftSection={<Text c="dimmed">Weight</Text>}
            leftSectionWidth={68}
            leftSectionPointerEvents="none"
            w={124}
            max={1000}
            clampBehavior="strict"
            allowDecimal={false}
            allowNegative={false}
            hideControls
            {...form.field(`variants.${index}.weight`)}
          />
          <Group h={36} gap="xs">
            <Text w={44} ta="right" fw={600}>
              {shares[index]}
            </Text>
            <ActionIcon
              aria-label="Remove variant"
              disabled={variants.length <= 2}
              onClick={() => removeListItem("variants", index)}
            >
              <Trash2 />
            </ActionIcon>
          </Group>
        </Group>
      ))}
      {errors.variants && <Input.Error role="alert">{errors.variants}</Input.Error>}
      <Group gap="xs">
        <Button variant="default" leftSection={<Plus />} disabled={variants.length >= maxVariants} onClick={add}>
          {isSplit ? "Add a variant" : "Split the visitors"}
        </Button>
        {isSplit && (
          <Button variant="default" onClick={() => setFieldValue("variants", [])}>
            End the split
          </Button>
        )}
      </Group>
    </>
  );
}
