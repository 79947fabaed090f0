import { graphql, type ResultOf } from "@/api/graphql";

const Charted = graphql(`
  fragment Charted on ClickStats {
    series(by: $by) { at clicks }
    measure(metric: $metric, by: $by) @include(if: $measured) { at value }
  }
`);

export const Line = graphql(`
  fragment Line on ClickShare {
    value clicks
    leads @include(if: $converting) sales @include(if: $converting)
    conversionRate @include(if: $converting)
    revenue @include(if: $converting) { amount currency }
  }
`);

export const LinkLine = graphql(`
  fragment LinkLine on LinkShare {
    id shortUrl title clicks
    leads @include(if: $converting) sales @include(if: $converting)
    conversionRate @include(if: $converting)
    revenue @include(if: $converting) { amount currency }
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
    leads @include(if: $converting) sales @include(if: $converting)
    converted @include(if: $converting) conversionRate @include(if: $converting)
    revenue @include(if: $converting) { amount currency }
    topLinks(first: 20) { ...LinkLine }
    recent(first: 20) { at shortUrl country city referrer device browser os }
    COUNTRY: breakdown(by: COUNTRY, first: 250) { ...Line } COUNTRY_REST: breakdownRest(by: COUNTRY, first: 250)
    REGION: breakdown(by: REGION, first: 50) { ...Line } REGION_REST: breakdownRest(by: REGION, first: 50)
    CITY: breakdown(by: CITY, first: 50) { ...Line } CITY_REST: breakdownRest(by: CITY, first: 50)
    REFERRER: breakdown(by: REFERRER, first: 50) { ...Line } REFERRER_REST: breakdownRest(by: REFERRER, first: 50)
    DEVICE: breakdown(by: DEVICE, first: 50) { ...Line } DEVICE_REST: breakdownRest(by: DEVICE, first: 50)
    BROWSER: breakdown(by: BROWSER, first: 50) { ...Line } BROWSER_REST: breakdownRest(by: BROWSER, first: 50)
    OS: breakdown(by: OS, first: 50) { ...Line } OS_REST: breakdownRest(by: OS, first: 50)
    LANGUAGE: breakdown(by: LANGUAGE, first: 50) { ...Line } LANGUAGE_REST: breakdownRest(by: LANGUAGE, first: 50)
    ENTRY: breakdown(by: ENTRY) { ...Line } ENTRY_REST: breakdownRest(by: ENTRY)
    UTM_SOURCE: breakdown(by: UTM_SOURCE, first: 50) { ...Line } UTM_SOURCE_REST: breakdownRest(by: UTM_SOURCE, first: 50)
    UTM_MEDIUM: breakdown(by: UTM_MEDIUM, first: 50) { ...Line } UTM_MEDIUM_REST: breakdownRest(by: UTM_MEDIUM, first: 50)
    UTM_CAMPAIGN: breakdown(by: UTM_CAMPAIGN, first: 50) { ...Line } UTM_CAMPAIGN_REST: breakdownRest(by: UTM_CAMPAIGN, first: 50)
    UTM_TERM: breakdown(by: UTM_TERM, first: 50) { ...Line } UTM_TERM_REST: breakdownRest(by: UTM_TERM, first: 50)
    UTM_CONTENT: breakdown(by: UTM_CONTENT, first: 50) { ...Line } UTM_CONTENT_REST: breakdownRest(by: UTM_CONTENT, first: 50)
    VARIANT: breakdown(by: VARIANT, first: 50) @include(if: $routed) { ...Line }
    VARIANT_REST: breakdownRest(by: VARIANT, first: 50) @include(if: $routed)
  }
`,
  [Charted, Line, LinkLine],
);

export type Stats = ResultOf<typeof StatsFields>;

export const TenantStats = graphql(
  `
  query TenantStats($days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $domain: String, $tag: String, $campaignId: ID, $routed: Boolean! = false, $metric: ClickMetric! = VISITORS, $measured: Boolean! = false, $converting: Boolean! = true) {
    tenant { stats(days: $days, filter: $filter, domain: $domain, tag: $tag, campaignId: $campaignId) { ...StatsFields } }
  }
`,
  [StatsFields],
);

export const TenantCsv = graphql(`
  query TenantCsv($days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $domain: String, $tag: String, $campaignId: ID) {
    tenant { stats(days: $days, filter: $filter, domain: $domain, tag: $tag, campaignId: $campaignId) { csv(by: $by) } }
  }
`);

export const LinkStats = graphql(
  `
  query LinkStats($id: ID!, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $routed: Boolean! = false, $metric: ClickMetric! = VISITORS, $measured: Boolean! = false, $converting: Boolean! = true) {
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
  query SharedPage($token: String!, $pass: String) { sharedStats(token: $token, pass: $pass) { locked title narrowing ofLink withConversions timeZone branding { logo colour } } }
`);

export const SharedStats = graphql(
  `
  query SharedStats($token: String!, $pass: String, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!, $routed: Boolean! = false, $metric: ClickMetric! = VISITORS, $measured: Boolean! = false, $converting: Boolean! = true) {
    sharedStats(token: $token, pass: $pass) { stats(days: $days, filter: $filter) { ...StatsFields } }
  }
`,
  [StatsFields],
);

export const SharedCsv = graphql(`
  query SharedCsv($token: String!, $pass: String, $days: DayRange, $filter: [ClickCondition!], $by: ClickInterval!) {
    sharedStats(token: $token, pass: $pass) { stats(days: $days, filter: $filter) { csv(by: $by) } }
  }
`);
