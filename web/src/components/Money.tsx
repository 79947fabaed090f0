import { Text, TextInput, type TextInputProps } from "@mantine/core";
import { type Amount, formatAmount } from "./amounts";

/** Shows minor units. */
export function Money(money: Amount) {
  return formatAmount(money);
}

/** Money that came in or went out, with its sign. */
export function Movement(money: Amount) {
  return (
    <Text fw={500} c={money.amount > 0 ? "var(--good)" : undefined} style={{ fontVariantNumeric: "tabular-nums" }}>
      {formatAmount(money, true)}
    </Text>
  );
}

/** Its value is text, for `parseAmount`. */
export function MoneyField({ currency, ...props }: TextInputProps & { currency: string }) {
  return (
    <TextInput
      inputMode="decimal"
      autoComplete="off"
      leftSection={<Text c="dimmed">{currency}</Text>}
      leftSectionWidth={52}
      leftSectionPointerEvents="none"
      {...props}
    />
  );
}
