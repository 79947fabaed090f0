import { expect, test } from "@playwright/test";
import { parseAmount, toDecimal } from "../src/components/amounts";

test("an amount is read in its currency's own decimals", () => {
  expect(["19.99", "1.15", " 8.2 ", "8,20", ".5", "7"].map((text) => parseAmount(text, "GHS"))).toEqual([
    1999, 115, 820, 820, 50, 700,
  ]);
  expect(parseAmount("500", "JPY")).toBe(500);
  expect(parseAmount("1.005", "KWD")).toBe(1005);
});

test("what is not an exact amount is refused", () => {
  for (const text of ["", ".", "-1", "1e3", "0.001", "1,000", "1.2.3", "ten", "99999999999999999"]) {
    expect(parseAmount(text, "GHS"), text).toBeUndefined();
  }
  expect(parseAmount("1.5", "JPY")).toBeUndefined();
  expect(parseAmount("1,000", "KWD")).toBeUndefined();
});

test("an amount that is shown reads back the same", () => {
  for (const currency of ["JPY", "GHS", "KWD"]) {
    for (const amount of [0, 1, 29, 1005, Number.MAX_SAFE_INTEGER]) {
      expect(parseAmount(toDecimal({ amount, currency }), currency)).toBe(amount);
    }
  }
  expect(toDecimal({ amount: -5, currency: "KWD" })).toBe("-0.005");
});
