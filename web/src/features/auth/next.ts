/** Where to go after signing in. Anything but a path on this site is dropped. */
export function parseNext({ next }: Record<string, unknown>): { next?: string } {
  // Browsers read `//`, a backslash or dots between slashes in ways that can lead to another host.
  const isLocalPath = typeof next === "string" && next.startsWith("/") && !/\/(\.|%2e)*\/|[\\\s]/i.test(next);
  return { next: isLocalPath ? next : undefined };
}
