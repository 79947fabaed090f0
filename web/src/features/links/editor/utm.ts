export const utmFields = {
  source: { label: "Source", example: "newsletter" },
  medium: { label: "Medium", example: "email" },
  campaign: { label: "Campaign", example: "spring-sale" },
  term: { label: "Term", example: "running shoes" },
  content: { label: "Content", example: "top-banner" },
};

type UtmName = keyof typeof utmFields;
export type Utm = Record<UtmName, string>;

export const utmNames = Object.keys(utmFields) as UtmName[];

/** The parameters that a destination has of its own. */
export function utmIn(url: string) {
  const parameters = new URLSearchParams(/\?([^#]*)/.exec(url.split("#")[0] ?? "")?.[1]);
  return Object.fromEntries(utmNames.map((name) => [name, parameters.get(`utm_${name}`) ?? ""])) as Utm;
}

export const noUtm = utmIn("");

export const utmInput = (utm: Utm) => (Object.values(utm).some((value) => value.trim()) ? utm : null);
