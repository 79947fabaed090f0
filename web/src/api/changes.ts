import type { OperationDefinitionNode, SelectionSetNode } from "graphql";
import type { introspection } from "./schema";

type FieldOf<Type extends "Query" | "Tenant" | "Mutation"> = keyof introspection["types"][Type]["fields"];

/** Something that a query reads: a field of `Query`, or of its `tenant`. */
export type Topic = Exclude<FieldOf<"Query">, "tenant"> | FieldOf<"Tenant">;

const link: Topic[] = ["link", "folders", "links", "tags", "usage", "statsShares", "digests", "campaign"];
const money: Topic[] = [
  "wallet",
  "subscription",
  "revenue",
  "isBilled",
  "linkCost",
  "statement",
  "ledger",
  "topUps",
  "topUp",
  "tenants",
  "tenantLedger",
];
const newLinks: Topic[] = [
  "links",
  "linkCost",
  "folders",
  "tags",
  "usage",
  "standing",
  "aliasProblem",
  "wallet",
  "statement",
  "ledger",
];
const imports: Topic[] = ["import", "imports"];
const domains: Topic[] = ["domain", "domains", "usage", "link", "links"];
const people: Topic[] = ["members", "people", "invitations", "apiKeys", "connectedApps", "usage", "scopes", "viewer"];
const webhooks: Topic[] = ["webhook", "webhooks"];
const review: Topic[] = ["case", "cases", "evidence", "waves", "tenants", "link", "links", "suspended", "standing"];
const lists: Topic[] = ["listEntries", "feeds", "cases"];
const account: Topic[] = ["viewer"];

/** What each mutation can change. The compiler asks for a line when the schema gains one. */
const changedBy: Record<FieldOf<"Mutation">, Topic[]> = {
  linkCreate: newLinks,
  linksCreate: newLinks,
  linkUpdate: link,
  linkRestore: link,
  linkActivate: link,
  linkDeactivate: link,
  linkDelete: link,
  linkUndelete: link,
  linksChange: link,
  linksTag: link,
  linksArchive: link,
  linksDeactivate: link,
  linksDelete: link,
  utmTemplateSave: ["utmTemplates"],
  utmTemplateDelete: ["utmTemplates"],
  linksReserve: newLinks,
  replacementUndo: link,
  printStart: ["prints"],
  qrStyleSave: ["qrStyles", "link", "printPreview"],
  qrStyleDelete: ["qrStyles", "link"],
  splitEnd: link,
  statsShareCreate: ["statsShares"],
  statsShareRevoke: ["statsShares"],
  statsShareUnlock: [],
  digestCreate: ["digests"],
  digestDelete: ["digests"],
  digestConfirm: ["digestWithToken"],
  digestUnsubscribe: ["digestWithToken"],

  campaignCreate: ["campaigns", ...newLinks],
  campaignSchedule: ["campaigns", ...link],
  campaignDelete: ["campaigns", "campaign", "statsShares", "digests"],
  conversionRecord: ["customers", "customer"],
  customerErase: ["customers", "customer", "webhook"],
  conversionSettingsUpdate: ["conversionSettings"],
  publishableKeyRenew: ["conversionSettings"],
  shopConnect: ["shopConnections"],
  shopSecretSet: ["shopConnections"],
  shopDisconnect: ["shopConnections", "heldCredentials"],

  importFromAccount: imports,
  importConfigure: imports,
  importStart: [...imports, ...newLinks],
  importCancel: [...imports, ...newLinks],

  domainAdd: domains,
  domainVerify: domains,
  domainUpdate: domains,
  domainRemove: domains,
  certificateUpload: domains,
  certificateRemove: domains,

  walletTopUp: ["topUps"],
  topUpCheck: [],
  lowBalanceSet: ["wallet"],
  autoTopUpBegin: ["autoTopUp", "topUps"],
  autoTopUpChange: ["autoTopUp"],
  autoTopUpStop: ["autoTopUp"],
  priceListSet: ["priceList", "service", ...money],
  planChoose: money,
  planCancel: money,
  promoCodeCreate: ["promoCodes"],
  promoCodeEnd: ["promoCodes"],
  promoCodeRedeem: money,
  supportViewBegin: ["supportViews"],
  supportViewsEnd: ["supportViews"],
  twoStepResetBegin: ["supportFile"],
  twoStepResetRefuse: [],
  walletCredit: money,
  ledgerReverse: money,
  tenantTermsSet: money,
  paymentProblemDismiss: ["paymentProblems"],

  tenantProvision: ["tenants"],
  tenantCreate: ["viewer", "overview"],
  tenantUpdate: ["name", "viewer"],
  tenantDelete: ["name", "viewer"],
  organisationCreate: account,
  organisationJoin: ["organisation", ...money, ...people],
  organisationLeave: ["organisation", ...money, ...people],
  monthlyLimitSet: ["overview", "wallet"],
  twoStepRequire: ["requiresTwoStep", "viewer"],
  brandingSet: ["branding"],
  mailDomainAdd: ["companySignIn"],
  mailDomainVerify: ["companySignIn"],
  mailDomainRemove: ["companySignIn"],
  signInProviderSet: ["companySignIn"],
  scimTokenRenew: ["companySignIn"],
  scimTokenRevoke: ["companySignIn"],
  folderSave: ["folders"],
  folderDelete: ["folders", "links"],
  transferOffer: ["transfers"],
  transferAccept: ["transfers", ...domains],
  transferRefuse: ["transfers"],
  timeZoneSet: ["timeZone", "links"],
  invitationCreate: ["invitations", "usage"],
  invitationRevoke: ["invitations", "usage"],
  invitationAccept: people,
  memberUpdate: people,
  memberRemove: people,
  appAnswer: ["connectedApps"],
  appDisconnect: ["connectedApps", "heldCredentials"],
  apiKeyCreate: ["apiKeys", "viewer"],
  apiKeyRevoke: ["apiKeys", "heldCredentials"],
  platformRoleSet: ["staff"],
  heldCredentialsConfirm: ["heldCredentials", "backupStatus", ...people, ...webhooks],
  jobRetry: ["jobQueues", "failedJobs"],

  webhookCreate: webhooks,
  webhookUpdate: webhooks,
  webhookRotateSecret: webhooks,
  webhookDelete: [...webhooks, "heldCredentials"],
  webhookTest: webhooks,
  webhookDeliveryResend: webhooks,

  linkReport: [],
  linkAppeal: ["link", "standing"],
  tenantAppeal: ["standing"],
  trustRequest: ["standing"],
  linkBlock: review,
  linkReinstate: review,
  tenantSuspend: review,
  tenantReinstate: review,
  tenantTrustSet: review,
  caseClaim: ["case", "cases"],
  caseRelease: ["case", "cases"],
  caseDecide: review,
  waveBlock: review,
  waveUndo: review,
  untrustedPause: ["untrustedPaused", "standing"],
  listEntryAdd: lists,
  listEntryRemove: lists,

  signUp: [],
  signUpComplete: account,
  signIn: account,
  signInSecondFactor: account,
  sessionRefresh: [],
  signOut: [],
  signOutEverywhere: [],
  passwordResetRequest: [],
  passwordReset: [],
  passwordChange: account,
  accountUpdate: ["viewer", "members"],
  accountDelete: [],
  passkeyBegin: [],
  passkeyAdd: account,
  passkeyRemove: account,
  signInPasskeyBegin: [],
  signInPasskey: account,
  totpBegin: [],
  totpConfirm: account,
  totpDisable: account,
  recoveryCodesRenew: account,
};

type Document = { definitions: readonly object[] };

const definitionOf = (operation: Document) => operation.definitions[0] as OperationDefinitionNode;

function fieldsIn({ selections }: SelectionSetNode): string[] {
  return selections.flatMap((selection) => {
    if (selection.kind !== "Field") return [];
    const { name, selectionSet } = selection;
    return name.value === "tenant" && selectionSet ? fieldsIn(selectionSet) : [name.value];
  });
}

export const nameOf = (operation: Document) => definitionOf(operation).name?.value;

export const topicsOf = (query: Document) => fieldsIn(definitionOf(query).selectionSet);

const changed = new Set<Topic>();

/** Notes what an operation may have changed. A lost reply counts, since the server may have acted. */
export function noteChanges(operation: Document) {
  if (definitionOf(operation).operation !== "mutation") return;
  for (const field of topicsOf(operation))
    for (const topic of changedBy[field as FieldOf<"Mutation">]) changed.add(topic).add("auditLog");
}

export function takeChanges() {
  const topics = [...changed];
  changed.clear();
  return topics;
}
