package graph

import (
	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/app"
	"waypost/internal/backups/holds"
	"waypost/internal/billing/payments"
	"waypost/internal/billing/plans"
	"waypost/internal/billing/promos"
	"waypost/internal/billing/revenue"
	"waypost/internal/billing/wallet"
	"waypost/internal/conversions"
	"waypost/internal/conversions/shops"
	"waypost/internal/domains"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/company"
	"waypost/internal/identity/gate"
	"waypost/internal/identity/members"
	"waypost/internal/identity/oauth"
	"waypost/internal/identity/sessions"
	"waypost/internal/identity/tenants"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/links/explain"
	"waypost/internal/links/folders"
	"waypost/internal/links/imports"
	"waypost/internal/links/pictures"
	"waypost/internal/links/prints"
	"waypost/internal/links/transfers"
	"waypost/internal/links/utm"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/nodes"
	"waypost/internal/platform/webhooks"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
	"waypost/internal/system/probes"
	"waypost/internal/system/queues"
	"waypost/internal/system/support"
)

// Each area's resolvers hold only the services that they call. The API type has its queries and mutations, and each
// Of type its fields of one object.
type (
	identityAPI struct {
		accounts *accounts.Service
		sessions *sessions.Service
		members  *members.Service
		keys     *apikeys.Service
		tenants  *tenants.Service
		audit    *audit.Log
		apps     *oauth.Service
		company  *company.Service
	}
	identityOfViewer identityAPI
	identityOfTenant identityAPI

	linksAPI struct {
		linkPresenter
		links     *links.Service
		templates *utm.Service
		explainer *explain.Service
		pictures  *pictures.Service
		prints    *prints.Service
		folders   *folders.Service
		transfers *transfers.Service
	}
	linksOfLinkConnection linksAPI
	linksOfLink           linksAPI
	linksOfTenant         linksAPI

	importsAPI struct {
		wallets *wallet.Service
		imports *imports.Service
	}
	importsOfImport importsAPI
	importsOfLink   importsAPI

	analyticsAPI struct {
		analytics *analytics.Service
	}
	analyticsOfLink        analyticsAPI
	analyticsOfTenant      analyticsAPI
	analyticsOfDomain      analyticsAPI
	analyticsOfSharedStats analyticsAPI

	campaignsAPI struct {
		presenter linkPresenter
		campaigns *campaigns.Service
	}
	campaignsOfCampaign campaignsAPI

	conversionsAPI struct {
		conversions *conversions.Service
		shops       *shops.Service
	}
	conversionsOfCustomer conversionsAPI

	domainsAPI struct {
		domains *domains.Service
	}

	billingAPI struct {
		wallets  *wallet.Service
		tenants  *tenants.Service
		payments *payments.Service
		plans    *plans.Service
		promos   *promos.Service
	}
	billingOfTenant billingAPI

	operatorAPI struct {
		standings
		tenants *tenants.Service
		wallets *wallet.Service
		revenue *revenue.Service
		support *support.Service
	}

	serviceAPI struct {
		settings app.Settings
		domains  *domains.Service
		mail     *mail.Mailer
		wallets  *wallet.Service
	}

	moderationAPI struct {
		standings
		abuse      *abuse.Service
		screener   *screening.Screener
		trust      *trust.Service
		challenges *challenge.Service
	}
	moderationOfCase   moderationAPI
	moderationOfLink   moderationAPI
	moderationOfTenant moderationAPI

	systemAPI struct {
		nodes  *nodes.Service
		gate   *gate.Gate
		queues *queues.Service
		probes *probes.Service
		holds  *holds.Service
	}

	webhooksAPI struct {
		webhooks *webhooks.Service
	}
	webhooksOfTenant  webhooksAPI
	webhooksOfWebhook webhooksAPI
)

// root joins the areas.
type root struct {
	identityAPI
	linksAPI
	importsAPI
	analyticsAPI
	campaignsAPI
	conversionsAPI
	domainsAPI
	billingAPI
	operatorAPI
	serviceAPI
	moderationAPI
	systemAPI
	webhooksAPI
}

func newRoot(a *app.App) root {
	presenter := linkPresenter{a.Clicks, a.Analytics, a.Abuse, a.Rescreening}
	trusted := standings{a.Trust, a.Abuse}
	return root{
		identityAPI{a.Accounts, a.Sessions, a.Members, a.Keys, a.Tenants, a.Audit, a.Apps, a.Company},
		linksAPI{presenter, a.Links, a.Templates, a.Explainer, a.Pictures, a.Prints, a.Folders, a.Transfers},
		importsAPI{a.Wallets, a.Imports},
		analyticsAPI{a.Analytics},
		campaignsAPI{presenter, a.Campaigns},
		conversionsAPI{a.Conversions, a.Shops},
		domainsAPI{a.Domains},
		billingAPI{a.Wallets, a.Tenants, a.Payments, a.Plans, a.Promos},
		operatorAPI{trusted, a.Tenants, a.Wallets, a.Revenue, a.Support},
		serviceAPI{a.Settings, a.Domains, a.Mail, a.Wallets},
		moderationAPI{trusted, a.Abuse, a.Screener, a.Trust, a.Challenges},
		systemAPI{a.Nodes, a.Gate, a.Queues, a.Probes, a.Holds},
		webhooksAPI{a.Webhooks},
	}
}

// resolvers hands gqlgen each object's part of the root.
type resolvers struct{ all root }

func (r resolvers) Query() generated.QueryResolver           { return r.all }
func (r resolvers) Mutation() generated.MutationResolver     { return r.all }
func (r resolvers) ClickStats() generated.ClickStatsResolver { return clickStatsResolver{} }
func (r resolvers) Viewer() generated.ViewerResolver         { return identityOfViewer(r.all.identityAPI) }
func (r resolvers) Case() generated.CaseResolver             { return moderationOfCase(r.all.moderationAPI) }
func (r resolvers) Domain() generated.DomainResolver         { return analyticsOfDomain(r.all.analyticsAPI) }
func (r resolvers) SharedStats() generated.SharedStatsResolver {
	return analyticsOfSharedStats(r.all.analyticsAPI)
}
func (r resolvers) Campaign() generated.CampaignResolver {
	return campaignsOfCampaign(r.all.campaignsAPI)
}
func (r resolvers) Customer() generated.CustomerResolver {
	return conversionsOfCustomer(r.all.conversionsAPI)
}
func (r resolvers) Import() generated.ImportResolver { return importsOfImport(r.all.importsAPI) }
func (r resolvers) LinkConnection() generated.LinkConnectionResolver {
	return linksOfLinkConnection(r.all.linksAPI)
}
func (r resolvers) Webhook() generated.WebhookResolver { return webhooksOfWebhook(r.all.webhooksAPI) }

func (r resolvers) Tenant() generated.TenantResolver {
	return struct {
		identityOfTenant
		linksOfTenant
		analyticsOfTenant
		billingOfTenant
		moderationOfTenant
		webhooksOfTenant
	}{
		identityOfTenant(r.all.identityAPI), linksOfTenant(r.all.linksAPI), analyticsOfTenant(r.all.analyticsAPI),
		billingOfTenant(r.all.billingAPI), moderationOfTenant(r.all.moderationAPI), webhooksOfTenant(r.all.webhooksAPI),
	}
}

func (r resolvers) Link() generated.LinkResolver {
	return struct {
		linksOfLink
		importsOfLink
		analyticsOfLink
		moderationOfLink
	}{
		linksOfLink(r.all.linksAPI), importsOfLink(r.all.importsAPI), analyticsOfLink(r.all.analyticsAPI),
		moderationOfLink(r.all.moderationAPI),
	}
}
