/** The short link that a report or an appeal is about. */
export function parseLinkParam({ link }: Record<string, unknown>): { link?: string } {
  return { link: typeof link === "string" ? link : undefined };
}
