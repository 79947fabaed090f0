package audit

// Action is the stable name of something that can be done. The values are stored.
type Action string

// Every action.
const (
	LinkCreate     Action = "link.create"
	LinkImport     Action = "link.import"
	LinkUpdate     Action = "link.update"
	LinkDeactivate Action = "link.deactivate"
	LinkActivate   Action = "link.activate"
	LinkDelete     Action = "link.delete"
	LinkUndelete   Action = "link.undelete"
	LinkRestore    Action = "link.restore"
	LinkReachCap   Action = "link.reach_cap"
	LinkReroute    Action = "link.reroute"
	LinkBlock      Action = "link.block"
	LinkReinstate  Action = "link.reinstate"

	TenantCreate    Action = "tenant.create"
	TenantUpdate    Action = "tenant.update"
	TenantDelete    Action = "tenant.delete"
	TenantSuspend   Action = "tenant.suspend"
	TenantReinstate Action = "tenant.reinstate"
	TrustUpdate     Action = "tenant.trust"
	TimeZoneUpdate  Action = "tenant.time_zone"
	StatsShare      Action = "stats.share"
	StatsUnshare    Action = "stats.unshare"
	DigestCreate    Action = "digest.create"
	DigestDelete    Action = "digest.delete"

	CampaignCreate      Action = "campaign.create"
	CampaignSchedule    Action = "campaign.schedule"
	CampaignDelete      Action = "campaign.delete"
	ConversionsUpdate   Action = "conversions.update"
	PublishableKeyRenew Action = "conversions.renew_key"
	CustomerErase       Action = "customer.erase"
	ShopConnect         Action = "shop.connect"
	ShopSecretSet       Action = "shop.set_secret"
	ShopDisconnect      Action = "shop.disconnect"

	ListEntryAdd       Action = "list.add"
	ListEntryRemove    Action = "list.remove"
	PauseUpdate        Action = "pause.update"
	DomainRedirectDrop Action = "domain.drop_redirect"

	InvitationCreate Action = "invitation.create"
	InvitationRevoke Action = "invitation.revoke"
	MemberJoin       Action = "member.join"
	MemberUpdate     Action = "member.update"
	MemberRemove     Action = "member.remove"
	MemberLeave      Action = "member.leave"
	StaffUpdate      Action = "staff.update"

	DomainAdd         Action = "domain.add"
	DomainVerify      Action = "domain.verify"
	DomainUpdate      Action = "domain.update"
	DomainRemove      Action = "domain.remove"
	DomainLose        Action = "domain.lose"
	CertificateUpload Action = "certificate.upload"
	CertificateRemove Action = "certificate.remove"

	KeyCreate   Action = "key.create"
	KeyRevoke   Action = "key.revoke"
	KeyTakeOver Action = "key.take_over"

	SandboxCreate Action = "sandbox.create"
	AppConnect    Action = "app.connect"
	AppDisconnect Action = "app.disconnect"

	CredentialConfirm Action = "credential.confirm"

	WebhookCreate  Action = "webhook.create"
	WebhookUpdate  Action = "webhook.update"
	WebhookEnable  Action = "webhook.enable"
	WebhookDisable Action = "webhook.disable"
	WebhookRotate  Action = "webhook.rotate_secret"
	WebhookDelete  Action = "webhook.delete"

	WalletCredit       Action = "wallet.credit"
	WalletReverse      Action = "wallet.reverse"
	TermsUpdate        Action = "wallet.terms"
	LowBalanceUpdate   Action = "wallet.low_balance"
	TopUpBegin         Action = "wallet.top_up"
	PriceListUpdate    Action = "prices.update"
	PromoCreate        Action = "promo.create"
	PromoEnd           Action = "promo.end"
	PromoRedeem        Action = "wallet.promo"
	PlanChoose         Action = "wallet.plan"
	PlanCancel         Action = "wallet.plan_cancel"
	PlanEnd            Action = "wallet.plan_end"
	AutoTopUpAgree     Action = "wallet.auto_top_up"
	AutoTopUpStop      Action = "wallet.auto_top_up_stop"
	SupportView        Action = "support.view"
	TwoStepReset       Action = "support.two_step_reset"
	TwoStepResetRefuse Action = "support.two_step_kept"

	OrganisationCreate Action = "organisation.create"
	OrganisationJoin   Action = "organisation.join"
	OrganisationLeave  Action = "organisation.leave"
	TwoStepRequire     Action = "organisation.two_step"
	MonthlyLimitUpdate Action = "wallet.monthly_limit"
	BrandingUpdate     Action = "tenant.branding"
	FolderCreate       Action = "folder.create"
	FolderUpdate       Action = "folder.update"
	FolderDelete       Action = "folder.delete"
	LinkMove           Action = "link.move"
	LinkGive           Action = "link.give"
	TransferOffer      Action = "transfer.offer"
	TransferAccept     Action = "transfer.accept"
	TransferEnd        Action = "transfer.end"
	MailDomainAdd      Action = "sign_in.add_domain"
	MailDomainVerify   Action = "sign_in.verify_domain"
	MailDomainRemove   Action = "sign_in.remove_domain"
	MailDomainLose     Action = "sign_in.lose_domain"
	ProviderUpdate     Action = "sign_in.provider"
	SCIMTokenUpdate    Action = "sign_in.scim_token"
)

var summaries = map[Action]string{
	LinkCreate:     "created the link",
	LinkImport:     "started an import",
	LinkUpdate:     "edited the link",
	LinkDeactivate: "deactivated the link",
	LinkActivate:   "activated the link",
	LinkDelete:     "deleted the link",
	LinkUndelete:   "brought back the link",
	LinkRestore:    "restored an earlier version of the link",
	LinkReachCap:   "ended, at its click cap, the link",
	LinkReroute:    "switched to or from the backup destination of the link",
	LinkBlock:      "blocked the link",
	LinkReinstate:  "reinstated the link",

	TenantCreate:    "created the workspace",
	TenantUpdate:    "renamed the workspace",
	TenantDelete:    "deleted the workspace",
	TenantSuspend:   "suspended the workspace",
	TenantReinstate: "reinstated the workspace",
	TrustUpdate:     "changed how far the workspace is trusted",
	TimeZoneUpdate:  "changed the time zone",
	StatsShare:      "shared a stats page",
	StatsUnshare:    "stopped sharing a stats page",
	DigestCreate:    "had figures mailed regularly",
	DigestDelete:    "stopped a regular mail of figures",

	CampaignCreate:      "created the campaign",
	CampaignSchedule:    "changed the schedule of the campaign",
	CampaignDelete:      "deleted the campaign",
	ConversionsUpdate:   "changed how conversions are counted",
	PublishableKeyRenew: "made a new publishable key",
	CustomerErase:       "erased a customer",
	ShopConnect:         "began to connect",
	ShopSecretSet:       "set the signing secret of",
	ShopDisconnect:      "disconnected",

	ListEntryAdd:       "added a list entry",
	ListEntryRemove:    "removed a list entry",
	PauseUpdate:        "set the pause on untrusted workspaces",
	DomainRedirectDrop: "removed a harmful destination from",

	InvitationCreate: "sent an invitation",
	InvitationRevoke: "revoked an invitation",
	MemberJoin:       "joined the workspace",
	MemberUpdate:     "changed a member's role",
	MemberRemove:     "removed a member",
	MemberLeave:      "left the workspace",
	StaffUpdate:      "changed a platform role",

	DomainAdd:         "added the domain",
	DomainVerify:      "verified the domain",
	DomainUpdate:      "changed the settings of",
	DomainRemove:      "removed the domain",
	DomainLose:        "passed to another workspace the domain",
	CertificateUpload: "uploaded a certificate for",
	CertificateRemove: "removed the uploaded certificate of",

	KeyCreate:   "created the API key",
	KeyRevoke:   "revoked the API key",
	KeyTakeOver: "took over the API key",

	SandboxCreate: "opened the sandbox",
	AppConnect:    "connected the app",
	AppDisconnect: "disconnected the app",

	CredentialConfirm: "confirmed, after a restore, a key, webhook, member or shared page",

	WebhookCreate:  "added a webhook",
	WebhookUpdate:  "edited a webhook",
	WebhookEnable:  "enabled a webhook",
	WebhookDisable: "disabled a webhook",
	WebhookRotate:  "rotated a webhook's secret",
	WebhookDelete:  "deleted a webhook",

	WalletCredit:       "credited the wallet",
	WalletReverse:      "corrected a transaction",
	PriceListUpdate:    "changed the price list",
	PromoCreate:        "made the promo code",
	PromoEnd:           "ended the promo code",
	PromoRedeem:        "used the promo code",
	PlanChoose:         "chose the plan",
	PlanCancel:         "cancelled the plan",
	PlanEnd:            "ended the plan",
	AutoTopUpAgree:     "agreed to automatic top-ups",
	AutoTopUpStop:      "stopped automatic top-ups",
	SupportView:        "looked at this workspace, read-only, for the reason",
	TwoStepReset:       "began to reset two-step verification for",
	TwoStepResetRefuse: "dropped the reset of two-step verification, which was refused by",
	TermsUpdate:        "changed the price or quotas",
	LowBalanceUpdate:   "set the low-balance mail",
	TopUpBegin:         "began a top-up",

	OrganisationCreate: "created the organisation",
	OrganisationJoin:   "brought into the organisation the workspace",
	OrganisationLeave:  "took out of the organisation the workspace",
	TwoStepRequire:     "set whether two-step verification is required",
	MonthlyLimitUpdate: "set the monthly limit of",
	BrandingUpdate:     "changed the logo or colour",
	FolderCreate:       "created the folder",
	FolderUpdate:       "changed the folder",
	FolderDelete:       "deleted the folder",
	LinkMove:           "moved to another folder the link",
	LinkGive:           "gave to another workspace the link",
	TransferOffer:      "offered to transfer",
	TransferAccept:     "accepted the transfer of",
	TransferEnd:        "declined or withdrew the transfer of",
	MailDomainAdd:      "added the mail domain",
	MailDomainVerify:   "verified the mail domain",
	MailDomainRemove:   "removed the mail domain",
	MailDomainLose:     "passed to another organisation the mail domain",
	ProviderUpdate:     "changed the company's sign-in",
	SCIMTokenUpdate:    "renewed or removed the SCIM token",
}

// Summary is the action in words, to follow its actor.
func (a Action) Summary() string { return summaries[a] }
