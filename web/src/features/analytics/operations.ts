import { graphql, Problem, type ResultOf } from "@/api/graphql";

const Charted = graphql(`
  fragment Charted on ClickStats {
    series(by: $by) { at clicks }
    measure(metric: $metric, by: $by) @include(if: $measured) { at value }
  }
`);

// Each breakdown is named after its dimension, which is how the lists find it.
// `$routed` is for a link that has rules or a split: their numbers mean nothing across links.
const StatsFields = graphql(
  `
  fragment StatsFields on ClickStats {
    clicks scans botClicks estimatedVisitors filteredFrom
    ...Charted
    previous { clicks estimatedVisitors ...Charted }
    topLinks(first: 20) { id shortUrl title clicks }
    recent(first: 20) { at shortUrl country city referrer device browser os }
    COUNTRY: breakdown(by: COUNTRY, first: 250) { value clicks } COUNTRY_REST: breakdownRest(by: COUNTRY, first: 250)
    REGION: breakdown(by: REGION, first: 50) { value clicks } REGION_REST: breakdownRest(by: REGION, first: 50)
    CITY: breakdown(by: CITY, first: 50) { value clicks } CITY_REST: breakdownRest(by: CITY, first: 50)
    REFERRER: breakdown(by: REFERRER, first: 50) { value clicks } REFERRER_REST: breakdownRest(by: REFERRER, first: 50)
    DEVICE: breakdown(by: DEVICE, first: 50) { value clicks } DEVICE_REST: breakdownRest(by: DEVICE, first: 50)
    BROWSER: breakdown(by: BROWSER, first: 50) { value clicks } BROWSER_REST: breakdownRest(by: BROWSER, first: 50)
    OS: breakdown(by: OS, first: 50) { value clicks } OS_REST: breakdownRest(by: OS, first: 50)
    LANGUAGE: breakdown(by: LANGUAGE, first: 50) { value clicks } LANGUAGE_REST: breakdownRest(by: LANGUAGE, first: 50)
    ENTRY: breakdown(by: ENTRY) { value clicks } ENTRY_REST: breakdownRest(by: ENTRY)
    VARIANT: breakdown(by: VARIANT, first: 50) @include(if: $routed) { value clicks }
    VARIANT_REST: breakdownRest(by: VARIANT, first: 50) @include(if: $routed)
  }
`,
  [Charted],
);

export type Stats = ResultOf<typeof StatsFields>;

export const TenantStats = graphql(
  `
  query TenantStats($days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $domain: String, $tag: String, $routed: Boolean! = false, $metric: ClickMetric! = VISITORS, $measured: Boolean! = false) {
    tenant { stats(days: $days, filter: $filter, domain: $domain, tag: $tag) { ...StatsFields } }
  }
`,
  [StatsFields],
);

export const TenantCsv = graphql(`
  query TenantCsv($days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $domain: String, $tag: String) {
    tenant { stats(days: $days, filter: $filter, domain: $domain, tag: $tag) { csv(by: $by) } }
  }
`);

export const LinkStats = graphql(
  `
  query LinkStats($id: ID!, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $routed: Boolean! = false, $metric: ClickMetric! = VISITORS, $measured: Boolean! = false) {
    link(id: $id) { stats(days: $days, filter: $filter) { ...StatsFields } }
  }
`,
  [StatsFields],
);

export const LinkCsv = graphql(`
  query LinkCsv($id: ID!, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!) {
    link(id: $id) { stats(days: $days, filter: $filter) { csv(by: $by) } }
  }
`);

export const SharedPage = graphql(`
  query SharedPage($token: String!) { sharedStats(token: $token) { title ofLink timeZone } }
`);

export const SharedStats = graphql(
  `
  query SharedStats($token: String!, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $routed: Boolean! = false, $metric: ClickMetric! = VISITORS, $measured: Boolean! = false) {
    sharedStats(token: $token) { stats(days: $days, filter: $filter) { ...StatsFields } }
  }
`,
  [StatsFields],
);

export const SharedCsv = graphql(`
  query SharedCsv($token: String!, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!) {
    sharedStats(token: $token) { stats(days: $days, filter: $filter) { csv(by: $by) } }
  }
`);

export const StatsShare = graphql(`query StatsShare($linkId: ID) { statsShare(linkId: $linkId) }`);

export const StatsShareCreate = graphql(
  `mutation StatsShareCreate($linkId: ID) { statsShareCreate(linkId: $linkId) { userErrors { ...Problem } } }`,
  [Problem],
);

export const StatsShareRevoke = graphql(
  `mutation StatsShareRevoke($linkId: ID) { statsShareRevoke(linkId: $linkId) { userErrors { ...Problem } } }`,
  [Problem],
);
