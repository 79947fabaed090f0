import { amountHint, parseAmount } from "./amounts";
import { refuse, type UserError } from "./useAction";

/** Reads a form's typed numbers. Each that cannot be read adds to `userErrors`, and counts as 0. */
export function numberReader(currency: string) {
  const userErrors: UserError[] = [];
  function orRefuse(value: number | undefined, field: string, hint: string) {
    if (value === undefined) userErrors.push(...refuse(field, hint).userErrors);
    return value ?? 0;
  }
  return {
    userErrors,
    amount: (field: string, typed: string) => orRefuse(parseAmount(typed, currency), field, amountHint(currency)),
    whole: (field: string, typed: string) =>
      orRefuse(/^\d{1,15}$/.test(typed.trim()) ? Number(typed) : undefined, field, "Enter a whole number."),
  };
}
