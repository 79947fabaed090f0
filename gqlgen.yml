schema:
  - graph/*.graphqls
exec:
  layout: follow-schema
  dir: graph/generated
  package: generated
model:
  filename: graph/generated/models.go
  package: generated

skip_mod_tidy: true
skip_validation: true
omit_getters: true
omit_complexity: true
omit_resolver_fields: true
omit_slice_element_pointers: true
omit_gqlgen_version_in_file_notice: true
omit_root_models: true

models:
  Int: { model: github.com/99designs/gqlgen/graphql.Int }
  Int64: { model: waypost/graph/scalars.Int64 }
  Time: { model: waypost/graph/scalars.Time }
  JSONObject: { model: waypost/graph/scalars.Object }
  MetadataCondition: { model: waypost/internal/links.MetadataCondition }
  Cursor: { model: github.com/99designs/gqlgen/graphql.String }
  Money: { model: waypost/internal/billing/wallet.Money, fields: { currency: { fieldName: CurrencyCode } } }
  Wallet:
    model: waypost/internal/billing/wallet.Wallet
    fields:
      pricePerThousand: { fieldName: PerThousand }
      linksThisMonth: { fieldName: Made }
      includedLinks: { fieldName: Included }
  PriceList: { model: waypost/internal/billing/wallet.PriceList }
  PriceListInput: { model: waypost/internal/billing/wallet.PriceList }
  Tier: { model: waypost/internal/billing/wallet.Tier }
  TierInput: { model: waypost/internal/billing/wallet.Tier }
  Bonus: { model: waypost/internal/billing/wallet.Bonus }
  BonusInput: { model: waypost/internal/billing/wallet.Bonus }
  Plan: { model: waypost/internal/billing/wallet.Plan }
  PlanInput: { model: waypost/internal/billing/wallet.Plan }
  AutoTopUp: { model: waypost/internal/billing/payments.Automatic }
  RevenueMonth: { model: waypost/internal/billing/revenue.Month }
  SupportDomain: { model: waypost/internal/system/support.Domain }
  SupportLink: { model: waypost/internal/system/support.Link }
  Refusal: { model: waypost/internal/platform/refusals.Refusal }
  DnsRecord: { model: waypost/internal/core/dnscheck.Record }
  Terms: { model: waypost/internal/billing/wallet.Terms }
  Usage: { model: waypost/internal/identity/tenants.Usage }
  Date: { model: waypost/graph/scalars.Date }
  DayRange: { model: waypost/internal/analytics.Days }
  ClickPoint: { model: waypost/internal/analytics.Point }
  Measurement: { model: waypost/internal/analytics.Measurement }
  SharedStats: { model: waypost/internal/analytics.Shared, fields: { branding: { fieldName: Look } } }
  Branding: { model: waypost/internal/core/brand.Look }
  BrandingInput: { model: waypost/internal/core/brand.Look }
  SplitTest: { model: waypost/internal/analytics.SplitTest }
  SplitArm: { model: waypost/internal/analytics.Arm }
  CampaignInput: { model: waypost/internal/links/campaigns.Input }
  ChannelInput: { model: waypost/internal/links/campaigns.Channel }
  ScheduleInput: { model: waypost/internal/links/campaigns.Schedule }
  Schedule: { model: waypost/internal/links/campaigns.Schedule }
  PlannedLink: { model: waypost/internal/links/campaigns.PlannedLink }
  Campaign:
    fields: { links: { resolver: true }, stats: { resolver: true }, comparison: { resolver: true } }
    extraFields: { Source: { type: waypost/internal/links/campaigns.Campaign } }
  Customer:
    fields: { events: { resolver: true } }
  Import:
    fields: { failures: { resolver: true } }
    extraFields: { Row: { type: waypost/internal/links/imports.Import } }
  ImportProgress: { model: waypost/internal/links/imports.Progress }
  ImportDomain: { model: waypost/internal/links/imports.Move }
  ImportSheet: { model: waypost/internal/links/imports.Sheet }
  ImportLoss: { model: waypost/internal/links/imports.Loss }
  ImportSample: { model: waypost/internal/links/imports.Sample }
  ImportFailure: { model: waypost/internal/links/imports.Failure }
  RedirectNode: { model: waypost/internal/platform/nodes.Node }
  RedirectRegion: { model: waypost/internal/platform/nodes.Region }
  JobQueue: { model: waypost/internal/system/queues.Queue }
  FailedJob: { model: waypost/internal/system/queues.Failure }
  Tag: { model: waypost/internal/links.Tag }
  UtmTemplate: { model: waypost/internal/links/utm.Template }
  ReplacementInput: { model: waypost/internal/links.Replacement }
  ReplacedDestination: { model: waypost/internal/links.Replaced }
  LinksReserveInput: { model: waypost/internal/links.Batch }
  LinkPageInput: { model: waypost/internal/edge/routing.Page }
  PageButtonInput: { model: waypost/internal/edge/routing.Button }
  ContactInput: { model: waypost/internal/edge/routing.Contact }
  Contact: { model: waypost/internal/edge/routing.Contact }
  QrCode: { model: waypost/internal/links/qr.Code }
  Domain:
    fields: { stats: { resolver: true } }
  Challenge: { model: waypost/internal/platform/challenge.Challenge }
  Feed: { model: waypost/internal/safety/screening.Feed }
  BrokenDestination: { model: waypost/internal/moderation/rescreening.Broken }
  Case:
    fields: { file: { resolver: true } }
    extraFields: { Source: { type: waypost/internal/moderation/abuse.Case } }
  Tenant:
    fields:
      wallet: { resolver: true }
      usage: { resolver: true }
      subscription: { resolver: true }
      autoTopUp: { resolver: true }
      isBilled: { resolver: true }
      linkCost: { resolver: true }
      statement: { resolver: true }
      ledger: { resolver: true }
      topUps: { resolver: true }
      scopes: { resolver: true }
      members: { resolver: true }
      invitations: { resolver: true }
      apiKeys: { resolver: true }
      connectedApps: { resolver: true }
      webhooks: { resolver: true }
      auditLog: { resolver: true }
      stats: { resolver: true }
      tags: { resolver: true }
      utmTemplates: { resolver: true }
      qrStyles: { resolver: true }
      standing: { resolver: true }
      organisation: { resolver: true }
      overview: { resolver: true }
      branding: { resolver: true }
      companySignIn: { resolver: true }
      folders: { resolver: true }
      people: { resolver: true }
  Webhook:
    fields: { deliveries: { resolver: true } }
  Viewer:
    fields: { workspaces: { resolver: true }, organisations: { resolver: true }, passkeys: { resolver: true } }
  Link:
    fields:
      clicks: { resolver: true }
      stats: { resolver: true }
      importedClicks: { resolver: true }
      recentDays: { resolver: true }
      block: { resolver: true }
      broken: { resolver: true }
      explain: { resolver: true }
      history: { resolver: true }
      qrCode: { resolver: true }
      routes: { resolver: true }
      restorePreview: { resolver: true }
      splitTest: { resolver: true }
    extraFields: { Source: { type: waypost/internal/links.Link }, Relations: { type: "*waypost/graph/relations.OfLinks" } }
  LinkConnection:
    fields: { totalCount: { resolver: true } }
    extraFields: { Filter: { type: waypost/internal/links.Filter } }
  LinkCreateInput: { model: waypost/internal/links.CreateInput }
  LinkUpdateInput: { model: waypost/internal/links.UpdateInput }
  RoutingRuleInput: { model: waypost/internal/edge/routing.Rule }
  VariantInput: { model: waypost/internal/edge/routing.Variant }
  SocialCardInput: { model: waypost/internal/edge/routing.Card }
  UtmInput: { model: waypost/internal/edge/routing.UTM }
  Utm: { model: waypost/internal/edge/routing.UTM }
  Route: { model: waypost/internal/links.Route }
  BulkFailure: { model: waypost/internal/links.BulkFailure }
  SiteIcon: { model: waypost/internal/links/pictures.Icon }
  Platform:
    model: waypost/internal/edge/routing.Platform
    enum_values:
      ANDROID: { value: waypost/internal/edge/routing.Android }
      IOS: { value: waypost/internal/edge/routing.IOS }
      DESKTOP: { value: waypost/internal/edge/routing.Desktop }
      WINDOWS: { value: waypost/internal/edge/routing.Windows }
      MACOS: { value: waypost/internal/edge/routing.MacOS }
      LINUX: { value: waypost/internal/edge/routing.Linux }
  ClickStats:
    fields:
      clicks: { resolver: true }
      scans: { resolver: true }
      botClicks: { resolver: true }
      estimatedVisitors: { resolver: true }
      breakdown: { resolver: true }
      breakdownRest: { resolver: true }
      series: { resolver: true }
      measure: { resolver: true }
      topLinks: { resolver: true }
      previous: { resolver: true }
      recent: { resolver: true }
      filteredFrom: { resolver: true }
      csv: { resolver: true }
      rankedLinks: { resolver: true }
      leads: { resolver: true }
      sales: { resolver: true }
      revenue: { resolver: true }
      converted: { resolver: true }
      conversionRate: { resolver: true }
    extraFields: { Report: { type: "*waypost/internal/analytics.Report" }, Known: { type: "*waypost/internal/clicks.Counts" } }
