package graph_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/billing/wallet"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
	"waypost/internal/identity/apikeys"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/links/folders"
	"waypost/internal/links/imports"
	"waypost/internal/links/transfers"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/webhooks"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

// operations has every query, mutation and relation of a tenant. A mutation with no selection asks for its userErrors.
var operations = map[string]operation{
	"Query.service":           {anyone, `{ signUp }`},
	"Query.signUpToken":       {anyone, `(token: "x") { email }`},
	"Query.passwordResetOpen": {anyone, `(token: "x")`},
	"Query.bulkChange":        {viewer, `(id: $change) { id }`},
	"Query.siteIcons":         {viewer, `(linkIds: []) { origin }`},
	"Query.picturePreview":    {member, `(url: "shop.example")`},
	"Query.challenge":         {anyone, `{ salt }`},
	"Query.sharedStats":       {anyone, `(token: "x") { title }`},
	"Query.statsShare":        {admin, `(linkId: $link)`},
	"Query.statsShares":       {admin, `{ id url }`},
	"Query.digests":           {viewer, `{ id }`},
	"Query.digestWithToken":   {anyone, `(token: "x") { id }`},
	"Query.campaigns":         {viewer, `{ nodes { id } }`},
	"Query.campaign": {viewer,
		`(id: $campaign) { id links { link { id } } stats { sales } comparison { clicks } }`},
	"Query.campaignPreview":    {member, `(input: ` + campaignInput + `) { cost { amount } }`},
	"Query.customers":          {viewer, `{ nodes { id } }`},
	"Query.customer":           {viewer, `(id: $customer) { id events { nodes { kind } } }`},
	"Query.conversionSettings": {viewer, `{ attribution }`},
	"Query.shopConnections":    {admin, `{ id }`},
	"Query.viewer":             {person, `{ id workspaces { id } }`},
	"Query.tenant":             {viewer, `{ id }`},
	"Query.node":               {viewer, `(id: $link) { id }`},
	"Query.link": {
		viewer,
		`(id: $link) { id clicks recentDays history { author } explain { status } qrCode { text } stats { clicks } }`,
	},
	"Query.links":        {viewer, `{ totalCount edges { node { id } } }`},
	"Query.aliasProblem": {member, `(alias: "free-alias") { code }`},
	"Query.imports":      {viewer, `{ id }`},
	"Query.import":       {viewer, `(id: $import) { id failures { line } }`},
	"Query.domains":      {viewer, `{ id hostname }`},
	"Query.domain":       {viewer, `(id: $domain) { id stats { clicks } }`},
	"Query.pagePreview":  {admin, `(state: UNKNOWN, page: {}) { html }`},
	"Query.webhook":      {admin, `(id: $webhook) { id deliveries { nodes { id } } }`},
	"Query.topUp":        {viewer, `(id: $topUp) { id }`},
	"Query.cases": {
		analyst, `{ totalCount nodes { link { url } file { trend tenant { standing { basis } } } } }`,
	},
	"Query.case":              {analyst, `(id: $case) { id }`},
	"Query.evidence":          {analyst, `{ nodes { id } }`},
	"Query.waveSearch":        {analyst, `(filter: {alias: "x"}) { count }`},
	"Query.waves":             {analyst, `{ id }`},
	"Query.untrustedPaused":   {analyst, ``},
	"Query.listEntries":       {analyst, `(list: BLOCK) { nodes { id } }`},
	"Query.feeds":             {analyst, `{ name }`},
	"Query.tenants":           {operator, `{ nodes { id usage { links } } }`},
	"Query.tenantLedger":      {operator, `(tenantId: $tenant) { nodes { id } }`},
	"Query.probes":            {operator, `{ ok }`},
	"Query.redirectNodes":     {operator, `{ name heardAt backlogBytes silent }`},
	"Query.redirectRegions":   {operator, `{ name nodes lagSeconds }`},
	"Query.unbelievedProxies": {operator, `{ address node seenAt }`},
	"Query.jobQueues":         {operator, `{ name waiting oldestWaitingSeconds }`},
	"Query.paymentProblems":   {operator, `{ id reason }`},
	"Query.cdnFaults":         {operator, `{ kind problem }`},
	"Query.failedJobs":        {operator, `{ id error }`},
	"Query.backupStatus":      {operator, `{ live alarms lastBackupAt journalLagSeconds }`},
	"Query.heldCredentials":   {person, `{ id kind name }`},
	"Query.staff":             {operator, `{ email }`},

	"Query.appRequest":       {person, `(request: "x") { appName }`},
	"Mutation.appAnswer":     {person, `(request: "x", approved: true)`},
	"Mutation.appDisconnect": {viewer, `(id: $grant) { __typename }`},
	"Tenant.connectedApps":   {viewer, `{ id }`},

	"Tenant.wallet":       {viewer, `{ balance { amount } }`},
	"Tenant.standing":     {viewer, `{ trusted }`},
	"Tenant.stats":        {viewer, `{ clicks topLinks { id shortUrl } recent { shortUrl } }`},
	"Tenant.tags":         {viewer, `{ name }`},
	"Tenant.utmTemplates": {viewer, `{ name }`},
	"Tenant.qrStyles":     {viewer, `{ name }`},
	"Tenant.usage":        {viewer, `{ links }`},
	"Tenant.statement":    {viewer, `{ csv }`},
	"Tenant.ledger":       {viewer, `{ nodes { id link } }`},
	"Tenant.topUps":       {viewer, `{ nodes { id } }`},
	"Tenant.members":      {viewer, `{ id }`},
	"Tenant.invitations":  {admin, `{ id }`},
	"Tenant.apiKeys":      {admin, `{ id }`},
	"Tenant.webhooks":     {admin, `{ id deliveries(status: PENDING) { nodes { id } } }`},
	"Tenant.auditLog":     {admin, `{ nodes { subject } }`},

	"Mutation.signUp":               {anyone, `(input: {email: "x@example.com"})`},
	"Mutation.signUpComplete":       {anyone, `(input: {token: "x", name: "x", password: "x"})`},
	"Mutation.signIn":               {anyone, `(input: {email: "x@example.com", password: "x"})`},
	"Mutation.signInSecondFactor":   {anyone, `(input: {token: "x", code: "x"})`},
	"Mutation.sessionRefresh":       {anyone, ``},
	"Mutation.signOut":              {anyone, ``},
	"Mutation.passwordResetRequest": {anyone, `(input: {email: "x@example.com"})`},
	"Mutation.passwordReset":        {anyone, `(input: {token: "x", newPassword: "x"})`},
	"Mutation.linkReport":           {anyone, `(input: {shortUrl: "", reason: SPAM})`},
	"Mutation.linkAppeal":           {anyone, `(input: {shortUrl: "", message: "x"})`},
	"Mutation.signOutEverywhere":    {person, ``},
	"Mutation.passwordChange":       {person, `(input: {newPassword: "x"})`},
	"Mutation.accountUpdate":        {person, `(input: {name: "x"})`},
	"Mutation.accountDelete":        {person, `(input: {})`},
	"Mutation.totpBegin":            {person, `(input: {})`},
	"Mutation.totpConfirm":          {person, `(input: {code: "x"})`},
	"Mutation.totpDisable":          {person, `(input: {})`},
	"Mutation.recoveryCodesRenew":   {person, `(input: {})`},
	"Mutation.tenantCreate":         {person, `(input: {name: "x"})`},
	"Mutation.invitationAccept":     {person, `(input: {token: "x"})`},

	"Mutation.linkCreate":        {member, `(input: {url: "shop.example"})`},
	"Mutation.importFromAccount": {member, `(input: {service: SHLINK, token: "x"})`},
	"Mutation.importConfigure":   {member, `(id: $import, input: {})`},
	"Mutation.importStart":       {member, `(id: $import)`},
	"Mutation.importCancel":      {member, `(id: $import)`},
	"Mutation.trustRequest":      {member, `(message: "x")`},
	"Mutation.linkRestore":       {member, `(id: $link, revision: 1)`},
	"Mutation.linkUndelete":      {member, `(id: $link)`},
	"Mutation.linksCreate":       {member, `(inputs: [{url: "shop.example"}])`},
	"Mutation.linksTag": {
		member, `(ids: [$link], add: ["x"]) { results { code link { id } } userErrors { code } }`,
	},
	"Mutation.linksArchive": {
		member, `(ids: [$link], archived: true) { results { code link { id } } userErrors { code } }`,
	},
	"Mutation.linksDeactivate":   {member, `(ids: [$link]) { results { code link { id } } userErrors { code } }`},
	"Mutation.linksDelete":       {member, `(ids: [$link]) { results { code link { id } } userErrors { code } }`},
	"Mutation.linksChange":       {member, `(input: {action: DEACTIVATE, ids: [$link]})`},
	"Mutation.utmTemplateSave":   {member, `(input: {name: "x", source: "x"})`},
	"Mutation.utmTemplateDelete": {member, `(name: "x")`},
	"Mutation.linkUpdate":        {member, `(id: $link, input: {title: "x"})`},
	"Mutation.linkDeactivate":    {member, `(id: $link)`},
	"Mutation.linkActivate":      {member, `(id: $link)`},
	"Mutation.linkDelete":        {member, `(id: $link)`},

	"Mutation.tenantAppeal":      {viewer, `(message: "x")`},
	"Mutation.topUpCheck":        {viewer, `(id: $topUp)`},
	"Mutation.walletTopUp":       {admin, `(input: {amount: 500})`},
	"Mutation.lowBalanceSet":     {admin, `(input: {amount: 5})`},
	"Mutation.domainAdd":         {admin, `(input: {hostname: "new.example"})`},
	"Mutation.domainVerify":      {admin, `(id: $domain)`},
	"Mutation.domainUpdate":      {admin, `(id: $domain, input: {codeLength: 5})`},
	"Mutation.domainRemove":      {admin, `(id: $domain)`},
	"Mutation.certificateUpload": {admin, `(id: $domain, input: {chain: "x", privateKey: "x"})`},
	"Mutation.certificateRemove": {admin, `(id: $domain)`},
	"Mutation.timeZoneSet":       {admin, `(timeZone: "Asia/Kolkata")`},
	"Mutation.statsShareCreate":  {admin, `(linkId: $link)`},
	"Mutation.statsShareRevoke":  {admin, `(linkId: $link)`},
	"Mutation.tenantUpdate":      {admin, `(input: {name: "x"})`},
	"Mutation.invitationCreate":  {admin, `(input: {email: "x@example.com", role: VIEWER})`},
	"Mutation.invitationRevoke":  {admin, `(id: $invitation)`},
	"Mutation.memberUpdate":      {admin, `(id: $member, input: {role: MEMBER})`},
	"Mutation.memberRemove":      {admin, `(id: $member)`},
	"Mutation.apiKeyCreate":      {admin, `(input: {name: "x", scopes: [LINKS_READ]})`},
	"Mutation.apiKeyRevoke":      {admin, `(id: $key)`},
	"Mutation.tenantDelete":      {owner, `(input: {name: "x"})`},

	"Mutation.campaignCreate":           {member, `(input: ` + campaignInput + `)`},
	"Mutation.campaignSchedule":         {member, `(id: $campaign, schedule: {})`},
	"Mutation.campaignDelete":           {member, `(id: $campaign)`},
	"Mutation.conversionRecord":         {member, `(input: {kind: LEAD, eventId: "x", customerId: "x"})`},
	"Mutation.customerErase":            {member, `(id: $customer)`},
	"Mutation.splitEnd":                 {member, `(id: $split, winner: 2)`},
	"Mutation.conversionSettingsUpdate": {admin, `(input: {trackByDefault: true})`},
	"Mutation.publishableKeyRenew":      {admin, ``},
	"Mutation.shopConnect":              {admin, `(provider: STRIPE)`},
	"Mutation.shopSecretSet":            {admin, `(id: $shop, secret: "whsec_0123456789abcdef")`},
	"Mutation.shopDisconnect":           {admin, `(id: $shop)`},
	"Mutation.statsShareUnlock":         {anyone, `(token: "x", password: "x") { pass }`},
	"Mutation.digestCreate":             {viewer, `(input: {cadence: WEEKLY, linkId: $link})`},
	"Mutation.digestDelete":             {viewer, `(id: $digest) { __typename }`},
	"Mutation.digestConfirm":            {anyone, `(token: "x") { __typename }`},
	"Mutation.digestUnsubscribe":        {anyone, `(token: "x")`},

	"Query.prints":             {viewer, `{ id }`},
	"Query.printPreview":       {viewer, `(input: {ids: [$link], format: PDF}) { pages userErrors { code message } }`},
	"Query.linkPagePreview":    {viewer, `(page: {title: "x"}) { html }`},
	"Query.replacementPreview": {member, `(input: ` + replaceInput + `) { links userErrors { code message } }`},
	"Mutation.replacementUndo": {member, `(id: $replaced)`},
	"Mutation.printStart":      {viewer, `(input: {campaignId: $campaign, format: SVG})`},
	"Mutation.qrStyleSave":     {member, `(name: "x", style: {frame: true})`},
	"Mutation.qrStyleDelete":   {member, `(name: "x")`},
	"Mutation.linksReserve":    {member, `(input: {count: 1})`},

	"Tenant.organisation":         {viewer, `{ id }`},
	"Tenant.overview":             {admin, `{ nodes { id clicks } }`},
	"Tenant.branding":             {viewer, `{ logo }`},
	"Tenant.companySignIn":        {admin, `{ protocol mailDomains { id } }`},
	"Tenant.folders":              {viewer, `{ id }`},
	"Tenant.people":               {viewer, `{ id }`},
	"Tenant.linkCost":             {member, `(links: 2) { amount }`},
	"Query.transfers":             {admin, `{ id }`},
	"Mutation.organisationCreate": {person, `(input: {name: "x"})`},
	"Mutation.organisationJoin":   {owner, `(organisationId: $organisation)`},
	"Mutation.organisationLeave":  {owner, ``},
	"Mutation.monthlyLimitSet":    {admin, `(tenantId: $tenant, amount: -1)`},
	"Mutation.twoStepRequire":     {admin, `(required: false)`},
	"Mutation.brandingSet":        {admin, `(input: {colour: "#112233"})`},
	"Mutation.mailDomainAdd":      {owner, `(name: "example.com")`},
	"Mutation.mailDomainVerify":   {owner, `(id: "x")`},
	"Mutation.mailDomainRemove":   {owner, `(id: "x")`},
	"Mutation.signInProviderSet":  {owner, ``},
	"Mutation.scimTokenRenew":     {owner, ``},
	"Mutation.scimTokenRevoke":    {owner, ``},
	"Mutation.folderSave":         {admin, `(id: $folder, input: {name: "x"})`},
	"Mutation.folderDelete":       {admin, `(id: $folder)`},
	"Mutation.transferOffer":      {admin, `(input: {toTenantId: $receiver, ids: [$link]})`},
	"Mutation.transferAccept":     {admin, `(id: $transfer)`},
	"Mutation.transferRefuse":     {admin, `(id: $transfer)`},
	"Mutation.passkeyBegin":       {person, `(input: {})`},
	"Mutation.passkeyAdd":         {person, `(input: {token: "x", credential: "x"}, name: "x")`},
	"Mutation.passkeyRemove":      {person, `(id: $passkey)`},
	"Mutation.signInPasskeyBegin": {anyone, ``},
	"Mutation.signInPasskey":      {anyone, `(input: {token: "x", credential: "x"})`},

	"Query.priceList":       {anyone, `{ tiers { perThousand } }`},
	"Query.promoCodes":      {operator, `{ nodes { id uses } }`},
	"Query.revenue":         {operator, `{ months { revenue signUps } largest { name } }`},
	"Query.tenantStatement": {operator, `(tenantId: $tenant) { csv }`},
	"Query.supportFile":     {operator, `(tenantId: $tenant) { members { email } }`},
	"Query.supportViews":    {person, `{ id }`},
	"Tenant.subscription":   {viewer, `{ ending }`},
	"Tenant.autoTopUp":      {viewer, `{ card }`},
	"Mutation.priceListSet": {operator, `(input: {tiers: [{after: 0, perThousand: 5000}], bonuses: [],
		plans: []})`},
	"Mutation.planChoose":         {admin, `(name: "x", price: 1)`},
	"Mutation.planCancel":         {admin, ``},
	"Mutation.promoCodeCreate":    {operator, `(input: {code: "SPRING", amount: 5, maxUses: 1})`},
	"Mutation.promoCodeEnd":       {operator, `(id: $promo)`},
	"Mutation.promoCodeRedeem":    {admin, `(code: "x")`},
	"Mutation.autoTopUpBegin":     {admin, `(input: {below: 1, amount: 500, monthlyCeiling: 500, consent: true})`},
	"Mutation.autoTopUpChange":    {admin, `(input: {below: 1, amount: 500, monthlyCeiling: 500, consent: true})`},
	"Mutation.autoTopUpStop":      {admin, ``},
	"Mutation.supportViewBegin":   {operator, `(tenantId: $tenant, reason: "x")`},
	"Mutation.supportViewsEnd":    {operator, ``},
	"Mutation.twoStepResetBegin":  {operator, `(email: "x@example.com", reason: "x")`},
	"Mutation.twoStepResetRefuse": {anyone, `(token: "x")`},

	"Mutation.heldCredentialsConfirm": {owner, `(ids: [$hold])`},

	"Mutation.webhookCreate":         {admin, `(input: {url: "hooks.example", events: [LINK_CREATED]})`},
	"Mutation.webhookUpdate":         {admin, `(id: $webhook, input: {enabled: false})`},
	"Mutation.webhookRotateSecret":   {admin, `(id: $webhook)`},
	"Mutation.webhookDelete":         {admin, `(id: $webhook)`},
	"Mutation.webhookTest":           {admin, `(id: $webhook)`},
	"Mutation.webhookDeliveryResend": {admin, `(id: $delivery)`},

	"Mutation.linkBlock":       {analyst, `(input: {shortUrl: $shortUrl, reason: SPAM})`},
	"Mutation.linkReinstate":   {analyst, `(input: {shortUrl: $shortUrl})`},
	"Mutation.tenantSuspend":   {analyst, `(input: {tenantId: $tenant})`},
	"Mutation.tenantReinstate": {analyst, `(input: {tenantId: $tenant})`},
	"Mutation.tenantTrustSet":  {analyst, `(tenantId: $tenant, trusted: true)`},
	"Mutation.caseClaim":       {analyst, `(id: $case)`},
	"Mutation.caseRelease":     {analyst, `(id: $case)`},
	"Mutation.caseDecide":      {analyst, `(id: $case, input: {action: DISMISS})`},
	"Mutation.waveBlock":       {analyst, `(input: {filter: {alias: "x"}, expectedCount: 0, reason: SPAM})`},
	"Mutation.waveUndo":        {analyst, `(id: $wave)`},
	"Mutation.untrustedPause":  {analyst, `(paused: false)`},
	"Mutation.listEntryAdd":    {analyst, `(input: {list: BLOCK, entry: "bad.example"})`},
	"Mutation.listEntryRemove": {analyst, `(id: $entry)`},
	"Mutation.tenantProvision": {operator, `(input: {name: "x"})`},
	"Mutation.walletCredit": {operator, `(input: {tenantId: $tenant, amount: 5, note: "x",
		idempotencyKey: "x"})`},
	"Mutation.ledgerReverse": {operator, `(input: {tenantId: $tenant, transactionId: $transaction,
		note: "x"})`},
	"Mutation.tenantTermsSet":        {operator, `(input: {tenantId: $tenant, linkQuota: 5})`},
	"Mutation.paymentProblemDismiss": {operator, `(id: $problem)`},
	"Mutation.jobRetry":              {operator, `(id: $job)`},
	"Mutation.platformRoleSet":       {operator, `(input: {email: "x"})`},
}

const replaceInput = `{action: REPLACE, ids: [$link], replacement: {from: "a.example", to: "b.example"}}`

const campaignInput = `{name: "x", destinations: ["shop.example"], channels: [{source: "x"}]}`

// forSharedDomains are open to operators too, for the platform's own domains and keys. They find no tenant's.
var forSharedDomains = []string{
	"Query.domains", "Query.domain", "Query.pagePreview", "Mutation.domainVerify", "Mutation.domainUpdate",
	"Mutation.domainRemove",
	"Mutation.certificateUpload", "Mutation.certificateRemove", "Mutation.heldCredentialsConfirm",
}

// furnishedTenant returns the owner of a tenant that has one of everything, and their IDs.
func (a *api) furnishedTenant() (apptest.Person, map[string]string) {
	a.t.Helper()
	founder := a.SignUp()
	_, err := a.Wallets.Credit(a.Platform, wallet.Credit{
		TenantID: founder.TenantID, Amount: 100, Note: "Test", IdempotencyKey: rand.Text(),
	})
	require.NoError(a.t, err)
	webhook, _, err := a.Webhooks.Create(founder, "https://hooks.example", "", []webhooks.Type{webhooks.LinkCreated},
		"")
	require.NoError(a.t, err)
	link := a.Link(founder, "")
	deliveries, err := a.Webhooks.Deliveries(founder, webhook.ID, "", paging.Request{})
	require.NoError(a.t, err)
	a.Invite(founder, access.Viewer)
	a.Visit(link, 1)
	people, err := a.Members.List(founder)
	require.NoError(a.t, err)
	invitation, err := a.Members.Invite(founder, "invited@example.com", access.Viewer)
	require.NoError(a.t, err)
	key, _, err := a.Keys.Create(founder, apikeys.Input{Name: "Key", Scopes: access.Viewer.Scopes()})
	require.NoError(a.t, err)
	topUp, err := a.Payments.Begin(founder, 500, "")
	require.NoError(a.t, err)
	ledger, err := a.Wallets.Ledger(founder, paging.Request{})
	require.NoError(a.t, err)
	domain, err := a.Domains.Add(founder, rand.Text()+".example", false)
	require.NoError(a.t, err)
	a.DNS.Set(domain.Records[0].Name, "TXT", domain.Records[0].Value)
	_, err = a.Domains.Verify(founder, domain.ID)
	require.NoError(a.t, err)
	require.NoError(a.t, a.Abuse.Report(a.t.Context(), abuse.Letter{ShortURL: link.ShortURL}, projection.Spam))
	host := strings.ToLower(rand.Text()) + ".example"
	a.LinkTo(founder, host)
	wave, err := a.Abuse.BlockWave(a.Platform, abuse.WaveFilter{Destination: host}, 1, projection.Spam, "")
	require.NoError(a.t, err)
	require.NoError(a.t, a.Screener.AddEntry(a.Platform, screening.BlockList, host, "", ""))
	upload, err := a.Imports.Upload(founder, "links.csv", strings.NewReader("https://shop.example/"), -1,
		imports.Options{})
	require.NoError(a.t, err)
	job := a.Count(`
		INSERT INTO river_job (kind, args, max_attempts, state, finalized_at)
		VALUES ('chore', '{}', 1, 'discarded', now()) RETURNING id`)
	a.Count(`INSERT INTO held_credentials VALUES ($1, 'key', $2) RETURNING 1`, key.ID, founder.TenantID)
	a.Count(`INSERT INTO payment_problems VALUES ($1, 'paystack', $2, $1, 1, 'GHS', '', now()) RETURNING 1`,
		topUp.ID, rand.Text())
	change, err := a.Links.ChangeMany(founder,
		links.BulkRequest{Action: links.BulkUnarchive, IDs: []uuid.UUID{link.ID}})
	require.NoError(a.t, err)
	grant := uuid.New()
	a.Count(`
		WITH app AS (INSERT INTO oauth_apps VALUES ($1, 'App', '{}', NULL, now()))
		INSERT INTO api_keys (id, tenant_id, name, hint, secret_hash, scopes, created_at, app_id, maker_id, generation)
		VALUES ($1, $2, 'App', '', uuid_send($1), '[]', now(), $1, $3, 1) RETURNING 1`, grant, founder.TenantID,
		founder.UserID)
	things := map[string]string{
		"$change":  ids.BulkChange.Format(change.ID),
		"$problem": ids.PaymentProblem.Format(topUp.ID),
		"$hold":    ids.Hold.Format(key.ID),
		"$job":     fmt.Sprintf("job_%032d", job),
		"$import":  ids.Import.Format(upload.ID),
		"$webhook": ids.Webhook.Format(webhook.ID), "$delivery": ids.Delivery.Format(deliveries.Items[0].ID),
		"$wave": ids.Wave.Format(wave.ID), "$entry": ids.ListEntry.Format(screening.KeyOf(screening.BlockList, host)),
		"$case":   ids.Case.Format(a.CaseOf(link.ID).ID),
		"$domain": ids.Domain.Format(domain.ID), "$topUp": ids.TopUp.Format(topUp.ID),
		"$transaction": ids.Transaction.Format(ledger.Items[0].ID),
		"$tenant":      ids.Tenant.Format(founder.TenantID), "$link": ids.Link.Format(link.ID),
		"$shortUrl": link.ShortURL,
		"$member":   ids.Member.Format(people[1].ID), "$invitation": ids.Invitation.Format(invitation.ID),
		"$key": ids.APIKey.Format(key.ID), "$grant": ids.APIKey.Format(grant),
	}
	maps.Copy(things, a.furnishMarketing(founder))
	maps.Copy(things, a.furnishAgency(founder, link))
	return founder, things
}

func (a *api) furnishMarketing(founder apptest.Person) map[string]string {
	campaign, err := a.Campaigns.Create(founder, campaigns.Input{
		Name: "Spring", Destinations: []string{"shop.example"}, Channels: []campaigns.Channel{{Source: "poster"}},
	})
	require.NoError(a.t, err)
	_, err = a.Links.Update(founder, campaign.LinkIDs[0], links.UpdateInput{Settings: links.Settings{
		Variants: []routing.Variant{{URL: "a.example", Weight: 1}, {URL: "b.example", Weight: 1}},
	}})
	require.NoError(a.t, err)
	replaced, err := a.Links.ChangeMany(founder, links.BulkRequest{
		Action: links.BulkReplace, IDs: campaign.LinkIDs, Replacement: &links.Replacement{From: "a.example",
			To: "c.example"},
	})
	require.NoError(a.t, err)
	lead, err := a.Conversions.Record(founder, conversions.Event{Kind: conversions.Lead, EventID: "1",
		CustomerID: "ama"})
	require.NoError(a.t, err)
	shop, err := a.Shops.Connect(founder, "stripe")
	require.NoError(a.t, err)
	digest, err := a.Analytics.Subscribe(founder, analytics.Digest{Cadence: analytics.Weekly})
	require.NoError(a.t, err)
	return map[string]string{
		"$campaign": ids.Campaign.Format(campaign.ID), "$split": ids.Link.Format(campaign.LinkIDs[0]),
		"$customer": ids.Customer.Format(*lead.Customer), "$shop": ids.Shop.Format(shop.ID),
		"$digest": ids.Digest.Format(digest.ID), "$replaced": ids.BulkChange.Format(replaced.ID),
	}
}

func (a *api) furnishAgency(founder apptest.Person, link links.Link) map[string]string {
	organisation, err := a.Tenants.CreateOrganisation(founder, "Agency")
	require.NoError(a.t, err)
	folder, err := a.Folders.Save(founder, nil, folders.Folder{Name: "Press"})
	require.NoError(a.t, err)
	receiver := a.Tenant(0)
	transfer, err := a.Transfers.Offer(founder, transfers.Offer{
		Receiver: receiver.ID, Links: links.BulkRequest{IDs: []uuid.UUID{link.ID}},
	})
	require.NoError(a.t, err)
	a.Count(`
		INSERT INTO passkeys (id, user_id, credential_id, credential, name, created_at)
		VALUES ($1, $2, uuid_send($1), '{}', 'Laptop', now()) RETURNING 1`, folder.ID, founder.UserID)
	a.Count(`INSERT INTO promo_codes VALUES ($1, $2, 5, 1, NULL, now()) RETURNING 1`, folder.ID, rand.Text())
	return map[string]string{
		"$organisation": ids.Tenant.Format(organisation.ID), "$folder": ids.Folder.Format(folder.ID),
		"$receiver": ids.Tenant.Format(receiver.ID), "$transfer": ids.Transfer.Format(transfer.ID),
		"$passkey": ids.Passkey.Format(folder.ID), "$promo": ids.PromoCode.Format(folder.ID),
	}
}
