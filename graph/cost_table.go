package graph

import (
	"reflect"
	"strings"

	"waypost/graph/generated"
	"waypost/internal/billing/revenue"
	"waypost/internal/core/paging"
)

// Costs are in units of one value in the answer.
const (
	// statementCost is what a field with a resolver costs, unless workOf says otherwise.
	statementCost = 100
	// changeCost is for a mutation, and for each item of a bulk one.
	changeCost = 200
	// slowCost is for a field that hashes a password, calls another service or reads across tenants.
	slowCost = 10_000
	// filterFactor is for statistics that must read raw clicks.
	filterFactor = 5

	pixelsPerValue = 512
	logoCost       = 16_000
	// scalarsPerValue is for a list of plain values, whose items are not resolved one by one.
	scalarsPerValue = 25
	// bytesPerValue is for text in arguments, which is read again each time that its field is resolved.
	bytesPerValue = 256

	// usualCurrencies is what most revenue comes in. The meter stops an answer that outgrows its estimate too far.
	usualCurrencies = 1

	// unlistedLength is for a list that has no `first` and is not in lengthOf.
	unlistedLength = 100
)

// workOf is the cost of resolving a field once, apart from what it holds.
var workOf = map[string]int{
	// A page of links shares one statement for each of these.
	"Link.clicks": 1, "Link.importedClicks": 1, "Link.recentDays": 5, "Link.block": 1, "Link.broken": 1,

	// These share the reading that their `stats` pays for.
	"ClickStats.clicks": 1, "ClickStats.botClicks": 1, "ClickStats.scans": 1, "ClickStats.estimatedVisitors": 1,
	"ClickStats.filteredFrom": 1, "ClickStats.series": 10, "ClickStats.breakdown": 10, "ClickStats.breakdownRest": 10,
	"ClickStats.leads": 20, "ClickStats.sales": 20, "ClickStats.revenue": 20, "ClickStats.converted": 20,
	"ClickStats.conversionRate": 20,

	"Campaign.stats": 500, "Campaign.comparison": 1000, "Link.splitTest": 1000, "ClickStats.rankedLinks": 5000,
	"Mutation.campaignCreate": 2 * slowCost, "Mutation.campaignSchedule": 2 * slowCost,
	"Mutation.statsShareCreate": slowCost, "Mutation.statsShareUnlock": slowCost,

	"Query.printPreview": 2 * slowCost, "Mutation.printStart": 2 * slowCost, "Mutation.linksReserve": 2 * slowCost,
	"Query.replacementPreview": 2 * slowCost, "Mutation.replacementUndo": slowCost, "Mutation.qrStyleSave": slowCost,
	"Query.linkPagePreview": 1000, "Tenant.qrStyles": slowCost,

	"Tenant.overview": 2 * slowCost, "Mutation.passkeyBegin": slowCost, "Mutation.mailDomainVerify": slowCost,
	"Mutation.signInProviderSet": slowCost, "Mutation.transferOffer": slowCost, "Mutation.organisationJoin": slowCost,
	"Query.revenue": 2 * slowCost, "Query.supportFile": slowCost, "Mutation.autoTopUpBegin": slowCost,
	"ClickStats.measure": 5000,
	"ClickStats.csv":     5000, "Statement.csv": 1000, "Link.qrCode": 200, "Query.pagePreview": 1000, "Case.file": 1000,
	"Tenant.stats": 1000, "Domain.stats": 1000, "SharedStats.stats": 1000, "Query.__schema": 20_000,

	"Mutation.signIn": slowCost, "Mutation.signUpComplete": slowCost, "Mutation.passwordReset": slowCost,
	"Mutation.passwordChange": slowCost, "Mutation.accountDelete": slowCost, "Mutation.totpBegin": slowCost,
	"Mutation.totpDisable": slowCost, "Mutation.recoveryCodesRenew": slowCost, "Mutation.domainVerify": slowCost,
	"Mutation.certificateUpload": slowCost, "Mutation.webhookTest": slowCost, "Mutation.walletTopUp": slowCost,
	"Mutation.topUpCheck": slowCost, "Mutation.importFromAccount": slowCost, "Query.waveSearch": slowCost,
	"Query.picturePreview": slowCost, "Mutation.linksChange": slowCost, "Query.siteIcons": slowCost,
}

// lengthOf is the most items that a list has, or for one with `first` how many it has without it.
var lengthOf = map[string]int{
	"ClickStats.breakdown": paging.MaxSize, "ClickStats.topLinks": 10, "ClickStats.recent": 10,
	"Link.rules": 20, "Link.variants": 10, "Link.tags": 20, "Link.recentDays": 14, "Link.history": 101,
	"LinkVersion.changes": 20, "Link.restorePreview": 20, "AuditEvent.changes": 20, "Link.routes": 255,
	"ClickStats.revenue": usualCurrencies, "ClickShare.revenue": usualCurrencies, "LinkShare.revenue": usualCurrencies,
	"Customer.revenue": usualCurrencies, "Customer.otherNames": 20, "Campaign.comparison": 20, "Campaign.channels": 20,
	"Campaign.destinations": 20, "SplitTest.variants": 10, "Query.statsShares": 1000, "Query.digests": 200,
	"Query.shopConnections": 10, "Query.prints": 10, "Tenant.qrStyles": 50, "LinkPage.buttons": 20,
	"ReplacementPreview.examples": 10, "Domain.appSchemes": 20,
	"Tenant.folders": 500, "Folder.granteeIds": 1000, "Viewer.workspaces": 1000, "Tenant.people": 1000,
	"Statement.byWorkspace": 500, "Transfer.examples": 5, "Viewer.passkeys": 20,
	"Wallet.tiers": 10, "PriceList.tiers": 10, "PriceList.bonuses": 10, "PriceList.plans": 10, "Query.supportViews": 20,
	"RevenueReport.months": revenue.MostMonths, "SupportFile.members": 500, "SupportFile.domains": 500,
	"BulkChange.failures": 125, "Query.siteIcons": paging.MaxSize,
	"RoutingRule.countries": 250, "RoutingRule.platforms": 6, "RoutingRule.languages": 30,
	"Tenant.tags": 1000, "Tenant.webhooks": 10, "Statement.lines": 1000, "Query.redirectNodes": 500,
	"Query.redirectRegions":   500,
	"Query.unbelievedProxies": 20, "Query.imports": 50, "ImportPreview.domains": 20, "ImportPreview.samples": 5,
	"ImportColumn.samples": 3, "ImportPreview.losses": 20, "ImportPreview.warnings": 6, "Import.undecoded": 4,
	"Domain.dnsRecords": 5, "Domain.dnsAnswers": 30, "Domain.findings": 10, "Domain.pages": 10,
	"CaseFile.findings": 1000, "CaseFile.destinations": 32, "CheckedDestination.chain": 11, "Hop.verdicts": 10,
}

// hasResolver holds each such field, in lower case. The others only read what their parent has loaded.
var hasResolver = func() map[string]bool {
	fields := map[string]bool{}
	for object := range reflect.TypeFor[generated.ResolverRoot]().Methods() {
		for field := range object.Type.Out(0).Methods() {
			fields[strings.ToLower(object.Name+"."+field.Name)] = true
		}
	}
	return fields
}()
