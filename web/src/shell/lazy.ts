import { lazyRouteComponent } from "@tanstack/react-router";
import type { FunctionComponent } from "react";

// The router reloads the page when a script cannot be fetched, which offline loses the whole app.
// An error of our own shows in the screen's place instead.
export function lazy(load: () => Promise<{ default: FunctionComponent }>) {
  return lazyRouteComponent(() =>
    load().catch(() => {
      throw new Error("This screen could not be loaded. Check your connection.");
    }),
  );
}
