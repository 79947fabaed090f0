import { randomId } from "@mantine/hooks";
import { useRef } from "react";

/** One key for as long as the input stays the same, so that sending again after a lost reply acts once. */
export function useIdempotencyKey() {
  const attempt = useRef<{ input: string; key: string }>(undefined);
  return {
    keyFor(values: unknown) {
      const input = JSON.stringify(values);
      if (attempt.current?.input !== input) attempt.current = { input, key: randomId(`web-${Date.now()}-`) };
      return attempt.current.key;
    },
    forget() {
      attempt.current = undefined;
    },
  };
}
