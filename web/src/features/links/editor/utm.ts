export const utmFields = {
  source: { label: "Source", example: "newsletter" },
  medium: { label: "Medium", example: "email" },
  campaign: { label: "Campaign", example: "spring-sale" },
  term: { label: "Term", example: "running shoes" },
  content: { label: "Content", example: "top-banner" },
};

export type UtmName = keyof typeof utmFields;
export type Utm = Record<UtmName, string>;

export const utmNames = Object.keys(utmFields) as UtmName[];

// `URL` would normalise the rest of the address, which may be signed.
function split(url: string) {
  const [, path = "", query = "", fragment = ""] = /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(url.trim()) ?? [];
  return { path, query, fragment };
}

export function readUtm(url: string) {
  const parameters = new URLSearchParams(split(url).query);
  return Object.fromEntries(utmNames.map((name) => [name, parameters.get(`utm_${name}`) ?? ""])) as Utm;
}

/** Sets the given parameters in place, and removes those given as empty. Every other byte stays. */
export function writeUtm(url: string, wanted: Partial<Utm>) {
  const present = readUtm(url);
  return utmNames.reduce((result, name) => {
    const value = wanted[name];
    return value === undefined || value === present[name] ? result : withParameter(result, `utm_${name}`, value);
  }, url);
}

function withParameter(url: string, name: string, value: string) {
  const { path, query, fragment } = split(url);
  const pairs = query ? query.split("&") : [];
  const isNamed = (pair: string) => new URLSearchParams(pair).has(name);
  const place = pairs.findIndex(isNamed);
  const kept = pairs.filter((pair) => !isNamed(pair));
  if (value) kept.splice(place < 0 ? kept.length : place, 0, String(new URLSearchParams({ [name]: value })));
  return path + (kept.length > 0 ? `?${kept.join("&")}` : "") + fragment;
}
