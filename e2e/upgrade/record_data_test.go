//go:build record

package upgrade

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/challenge"
	"waypost/internal/testkit/challengetest"
	"waypost/internal/testkit/paymentstest"
)

const (
	brandedHost = "go.acme.example"
	farAhead    = `"2100-01-01T00:00:00Z"`
	allScopes   = `[LINKS_WRITE DOMAINS_WRITE ANALYTICS_READ WALLET_READ WALLET_WRITE MEMBERS_READ KEYS_READ
		WEBHOOKS_WRITE AUDIT_READ SETTINGS_WRITE]`
)

// mutate runs a mutation that must succeed, with a proof of work in case it needs one.
func (r *recorder) mutate(as, field, selection string) value {
	r.t.Helper()
	var puzzle challenge.Challenge
	asked := r.ask("", `{ challenge { algorithm challenge maxNumber salt signature } }`)
	require.NoError(r.t, json.Unmarshal([]byte(jsonOf(asked.any)), &puzzle))
	c := graphQL("", as, `mutation { `+field+` { `+selection+` userErrors { code message } } }`)
	c.Header[challenge.Header] = challengetest.Solve(puzzle)
	got := c.send(r.t, r.Serve.URL, r.Secrets)
	return r.succeeded(field, got)
}

// mailedToken waits for the token in the log, where the release shows the links of mail that it keeps.
func (r *recorder) mailedToken(address, path string) string {
	pattern := regexp.MustCompile(`to=` + regexp.QuoteMeta(address) + ` .*` + path + `#([^\s"]+)`)
	var match []string
	r.await("mail to "+address, func() bool {
		match = pattern.FindStringSubmatch(r.Serve.Output.String())
		return match != nil
	})
	return match[1]
}

// join makes an account from a mailed link, and keeps its session under the first part of its address.
func (r *recorder) join(address, name, path string) {
	session := r.mutate("", fmt.Sprintf(`signUpComplete(input: {token: %q, name: %q, password: %q})`,
		r.mailedToken(address, path), name, password), "accessToken")
	who, _, _ := strings.Cut(address, "@")
	r.Secrets[who] = session.text("accessToken")
}

func (r *recorder) signUp(address, name string) {
	r.mutate("", fmt.Sprintf(`signUp(input: {email: %q})`, address), "")
	r.join(address, name, "/sign-up/finish")
}

func (r *recorder) makePeople() {
	r.signUp(ownerEmail, "Ama Mensah")
	r.Secrets["tenant"] = r.ask("ama", `{ tenant { id } }`).text("id")
	r.mutate("ama", `tenantUpdate(input: {name: "Acme Café"})`, "")
	r.mutate("ama", `timeZoneSet(timeZone: "Asia/Kolkata")`, "")
	r.mutate("operator", `tenantTrustSet(tenantId: "${tenant}", trusted: true)`, "")
	r.Secrets["totp"] = r.mutate("ama", `totpBegin(input: {password: "`+password+`"})`, "secret").text("secret")
	code, err := totp.GenerateCode(r.Secrets["totp"], time.Now())
	require.NoError(r.t, err)
	r.mutate("ama", `totpConfirm(input: {code: "`+code+`"})`, "")

	for who, role := range map[string]string{"kofi": "ADMIN", "esi": "MEMBER", "invited": "VIEWER"} {
		r.mutate("ama", `invitationCreate(input: {email: "`+who+`@acme.example", role: `+role+`})`, "")
	}
	r.join("kofi@acme.example", "Kofi Boateng", "/invitation")
	r.join("esi@acme.example", "Esi Owusu", "/invitation")
	r.Secrets["invitation"] = r.mailedToken("invited@acme.example", "/invitation")
	r.mutate("", `signUp(input: {email: "unfinished@acme.example"})`, "")
	r.Secrets["signUp"] = r.mailedToken("unfinished@acme.example", "/sign-up/finish")
	r.signUp("yaw@review.example", "Yaw Darko")
	r.mutate("operator", `platformRoleSet(input: {email: "yaw@review.example", role: ANALYST})`, "")

	for _, key := range []struct{ name, maker, rest string }{
		{"key", "ama", "scopes: " + allScopes},
		{"readOnlyKey", "kofi", "scopes: [LINKS_READ], expiresAt: " + farAhead},
		{"revokedKey", "ama", "scopes: [LINKS_READ]"},
	} {
		made := r.mutate(key.maker, `apiKeyCreate(input: {name: "`+key.name+`", `+key.rest+`})`, "secret apiKey { id }")
		if r.Secrets[key.name] = made.text("secret"); key.name == "revokedKey" {
			r.mutate("ama", `apiKeyRevoke(id: "`+made.text("apiKey.id")+`")`, "")
		}
	}
}

func (r *recorder) credit(tenant string) {
	r.mutate("operator", fmt.Sprintf(`walletCredit(input: {tenantId: %q, amount: 5000, note: "Welcome",
		idempotencyKey: %q})`, tenant, rand.Text()), "")
}

func (r *recorder) makeMoney() {
	r.credit("${tenant}")
	r.credit("${tenant}")
	last := r.ask("key", `{ tenant { ledger(first: 1) { nodes { id } } } }`).text("ledger.nodes.0.id")
	r.mutate("operator", `ledgerReverse(input: {tenantId: "${tenant}", transactionId: "`+last+`", note: "Twice"})`, "")
	r.mutate("operator", `tenantTermsSet(input: {tenantId: "${tenant}", pricePerLink: 4, linkQuota: 500})`, "")
	r.mutate("key", `lowBalanceSet(input: {amount: 250})`, "")

	begun := r.mutate("key", `walletTopUp(input: {amount: 2000, email: "pay@acme.example"})`, "topUp { checkoutUrl }")
	order := r.payments.Pay(begun.text("topUp.checkoutUrl"))
	r.payments.Refund(order, 300)
	for _, hook := range []paymentstest.Webhook{
		paymentstest.Paystack("charge.success", order.Transaction()),
		paymentstest.Paystack("refund.processed", map[string]any{"transaction_reference": order.Reference,
			"amount": 300}),
	} {
		resp, err := harness.HTTP.Do(hook.Request(r.t, r.Serve.URL))
		require.NoError(r.t, err)
		require.NoError(r.t, resp.Body.Close())
		require.Equal(r.t, http.StatusOK, resp.StatusCode)
	}
}

func (r *recorder) makeWebhooks() {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("thanks"))
	}))
	r.t.Cleanup(receiver.Close)
	made := r.mutate("key", `webhookCreate(input: {url: "`+receiver.URL+`", description: "Our CRM",
		events: [LINK_DELETED LINK_EXPIRED DOMAIN_VERIFIED]})`, "webhook { id }")
	r.Secrets["webhook"] = made.text("webhook.id")
	r.Secrets["webhookSecret"] = r.mutate("key", `webhookRotateSecret(id: "${webhook}")`, "secret").text("secret")

	off := r.mutate("key", `webhookCreate(input: {url: "https://hooks.acme.example/off", events: [WALLET_DEBITED]})`,
		"webhook { id }").text("webhook.id")
	r.mutate("key", `webhookTest(id: "`+off+`")`, "")
	r.mutate("key", `webhookUpdate(id: "`+off+`", input: {enabled: false})`, "")
}

func (r *recorder) setDNS(record dnsRecord) {
	r.DNS = append(r.DNS, record)
	r.dns.Set(record.Name, record.Type, record.Value)
}

func (r *recorder) addDomain(hostname string) (id string) {
	added := r.mutate("key", `domainAdd(input: {hostname: "`+hostname+`"})`,
		"domain { id dnsRecords { type name value } }")
	for _, record := range added.at("domain.dnsRecords").list() {
		r.setDNS(dnsRecord{record.text("type"), record.text("name"), record.text("value")})
	}
	id = added.text("domain.id")
	r.mutate("key", `domainVerify(id: "`+id+`")`, "")
	return id
}

func (r *recorder) makeDomains() {
	branded, secured, removed := r.addDomain(brandedHost), r.addDomain(securedHost), r.addDomain("old.acme.example")
	r.mutate("key", `domainUpdate(id: "`+branded+`", input: {codeLength: 5, easyCodes: true,
		rootUrl: "https://shop.example/", fallbackUrl: "https://shop.example/find/{code}",
		expiredPage: {title: "Over", message: "That has ended.", colour: "#aa3300", buttonLabel: "Shop",
			buttonUrl: "https://shop.example/new"},
		appleAppSiteAssociation: "{\"applinks\":{}}", assetLinks: "[]"})`, "")
	r.await("the managed certificates", func() bool { return r.count(`certificates WHERE expires_at IS NULL`) == 0 })
	r.link("removed", `domain: "old.acme.example"`)
	r.mutate("key", `domainRemove(id: "`+removed+`")`, "")

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(r.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: securedHost}, DNSNames: []string{securedHost},
		NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(r.t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(r.t, err)
	r.Secrets["certificate"] = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	r.mutate("key", fmt.Sprintf(`certificateUpload(id: %q, input: {chain: %q, privateKey: %q})`,
		secured, r.Secrets["certificate"], pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})), "")
}

// link makes one whose destination ends in its alias.
func (r *recorder) link(alias, fields string) (id string) {
	r.t.Helper()
	r.links[alias] = r.mutate("key", fmt.Sprintf(`linkCreate(input: {url: "https://shop.example/%s", alias: %[1]q,
		%s})`,
		alias, fields), "link { id }").text("link.id")
	return r.links[alias]
}

func (r *recorder) makeLinks() {
	soon := jsonOf(time.Now().Add(3 * time.Second))
	r.link("expired", `expiresAt: `+soon)
	r.link("moved-on", `expiresAt: `+soon+`, expiredUrl: "https://shop.example/too-late"`)
	r.link("over", `domain: "`+brandedHost+`", expiresAt: `+soon)
	r.link("plain", `title: "Menu, \"new\" ☕", tags: ["posters", "spring"], notes: "=On the door",
		idempotencyKey: "door"`)
	r.link("lasting", `redirectStatus: 308, expiresAt: `+farAhead)
	r.link("scheduled", `startsAt: `+farAhead)
	r.link("capped", `clickCap: 1`)
	r.link("roomy", `clickCap: 1000, private: true, redirectStatus: 301`)
	r.link("locked", `password: "open sesame"`)
	r.link("forwards", `forwardQuery: true, forwardPath: true, redirectStatus: 307`)
	r.link("carded", `card: {title: "Spring", description: "New things", imageUrl: "https://shop.example/card.png"}`)
	r.link("split", `variants: [{url: "https://shop.example/a", weight: 1}, {url: "https://shop.example/b",
		weight: 2}]`)
	r.link("ruled", `rules: [{platforms: [IOS], url: "https://shop.example/ios"},
		{countries: ["CI", "SN"], languages: ["fr"], url: "https://shop.example/fr"},
		{queryName: "from", queryValue: "mail", from: "2020-01-01T00:00:00Z", until: `+farAhead+`,
			url: "https://shop.example/mail"}]`)
	r.link("café", `domain: "`+brandedHost+`"`)
	r.link("padlock", `domain: "`+securedHost+`"`)
	r.mutate("esi", `linkCreate(input: {url: "https://shop.example/generated", title: "By hand"})`, "")

	edited := r.link("edited", "")
	r.mutate("esi", `linkUpdate(id: "`+edited+`", input: {url: "https://shop.example/second", title: "Second"})`, "")
	r.mutate("key", `linkUpdate(id: "`+edited+`", input: {url: "https://shop.example/third", tags: ["spring"]})`, "")
	r.mutate("key", `linkDeactivate(id: "`+r.link("stopped", "")+`")`, "")
	r.mutate("key", `linkDelete(id: "`+r.link("deleted", "")+`")`, "")
	r.mutate("key", `linksArchive(ids: ["`+r.link("archived", "")+`"], archived: true)`, "")
	r.mutate("key", `utmTemplateSave(input: {name: "Mail", source: "newsletter", medium: "email",
		campaign: "spring"})`, "")
	for _, code := range []string{"plain", "edited", "deleted"} {
		r.Secrets[code] = r.links[code]
	}
	for name, arguments := range map[string]string{"tenantShare": "", "linkShare": `(linkId: "${plain}")`} {
		shared := r.mutate("ama", "statsShareCreate"+arguments, "url").text("url")
		r.Secrets[name] = shared[strings.LastIndexAny(shared, "#/")+1:]
	}
}

func (r *recorder) makeImports() {
	upload := func(name, file string) (id string) {
		c := rest("", "key", http.MethodPost, "/v1/imports", file)
		c.Header["Content-Type"] = "application/octet-stream"
		got := c.send(r.t, r.Serve.URL, r.Secrets)
		require.Equal(r.t, http.StatusCreated, got.Status, got.Body)
		r.Secrets[name] = value{got.Body}.text("id")
		r.awaitImport(name, "READY")
		return r.Secrets[name]
	}
	id := upload("doneImport", "code,url,domain,title,clicks,created_at\n"+
		"a/B.c,https://shop.example/imported,"+brandedHost+",Brought over,41,2020-05-06T07:08:09Z\n"+
		"broken,not a url,,,,\n")
	r.mutate("key", `importStart(id: "`+id+`")`, "")
	r.awaitImport("doneImport", "DONE")
	upload("readyImport", "code,url\nnot-yet,https://shop.example/not-yet\n")
}

func (r *recorder) awaitImport(name, state string) {
	r.await(name, func() bool { return r.ask("key", `{ import(id: "${%s}") { state } }`, name).text("state") == state })
}

// provision makes a workspace, whose key is the secret of that name, with a link for each alias.
func (r *recorder) provision(name, site string, aliases ...string) (id string) {
	made := r.mutate("operator", `tenantProvision(input: {name: "`+name+`"})`, "tenantId apiKey")
	r.Secrets[name] = made.text("apiKey")
	r.credit(made.text("tenantId"))
	for _, alias := range aliases {
		r.mutate(name, fmt.Sprintf(`linkCreate(input: {url: "https://%s/%s", alias: %[2]q})`, site, alias), "")
	}
	return made.text("tenantId")
}

func (r *recorder) makeReview() {
	r.provision("Careless", "careless.example", "reported", "phishy", "dismissed")
	r.provision("Listed", "listed.example", "on-a-list", "let-through")
	for _, code := range []string{"dismissed", "reported"} {
		r.mutate("", `linkReport(input: {shortUrl: "`+shortURL+`/`+code+`", reason: SPAM, message: "Unasked",
			email: "reader@mail.example"})`, "")
		if code == "dismissed" {
			id := r.ask("yaw", `{ cases { nodes { id } } }`).text("nodes.0.id")
			r.mutate("yaw", `caseDecide(id: "`+id+`", input: {action: DISMISS, note: "A fair advert"})`, "")
		}
	}
	r.mutate("yaw", `linkBlock(input: {shortUrl: "`+shortURL+`/phishy", reason: PHISHING, note: "A false bank"})`, "")
	r.mutate("", `linkAppeal(input: {shortUrl: "`+shortURL+`/phishy", message: "It is ours"})`, "")
	r.mutate("yaw", `listEntryAdd(input: {list: BLOCK, entry: "listed.example", reason: MALWARE, note: "Seen"})`, "")
	r.mutate("yaw", `listEntryAdd(input: {list: ALLOW, entry: "https://fine.example/page"})`, "")
	r.await("the sweep", func() bool {
		return r.count(`links WHERE url LIKE '%listed%' AND block_reason IS NULL`) == 0
	})
	r.mutate("yaw", `linkReinstate(input: {shortUrl: "`+shortURL+`/let-through", note: "This page is harmless"})`, "")

	r.provision("Flood", "flood.example", "flood-one", "flood-two")
	r.provision("Mistaken", "mistaken.example", "cleared")
	r.mutate("yaw", `waveBlock(input: {filter: {destination: "flood.example"}, expectedCount: 2, reason: SPAM})`, "")
	undone := r.mutate("yaw", `waveBlock(input: {filter: {destination: "mistaken.example"}, expectedCount: 1,
		reason: LEGAL})`, "wave { id }")
	r.mutate("yaw", `waveUndo(id: "`+undone.text("wave.id")+`")`, "")
	suspended := r.provision("Suspended", "suspended.example", "of-suspended")
	r.mutate("yaw", `tenantSuspend(input: {tenantId: "`+suspended+`", note: "Again and again"})`, "")
	r.mutate("yaw", `trustRequest(message: "For a school")`, "")
}

func (r *recorder) deleteWorkspace(name, alias string) {
	who := strings.ToLower(name)
	r.provision(who, "shop.example", alias)
	r.mutate(who, `tenantDelete(input: {name: "`+who+`"})`, "")
}

func (r *recorder) visitAll() {
	for _, visit := range visits() {
		visit.send(r.t, r.node.URL, nil)
	}
}

// makeClicks delivers clicks of the last 88 days, of which the release keeps the older ones only as rollups.
func (r *recorder) makeClicks() {
	segment, log := uuid.New(), []byte{}
	var event clicklog.Event
	err := r.db.QueryRow(r.t.Context(), `SELECT tenant_id, id FROM links WHERE code = 'plain'`).
		Scan(&event.TenantID, &event.LinkID)
	require.NoError(r.t, err)
	for i, days := range []int{88, 87, 87, 45, 20, 20, 3, 3, 1} {
		event.At, event.Visitor, event.Scanned = r.Began.AddDate(0, 0, -days), uint64(i%4+1)*0x9E3779B97F4A7C15,
			i%3 == 0
		event.Country, event.Region, event.City = [2]byte{'G', 'H'}, "Ashanti", "Kumasi"
		event.UserAgent, event.Language = []byte(harness.Browser), []byte("en-GB")
		event.Referrer = []byte("https://news.example/")
		log = clicklog.AppendRecord(log, segment, &event)
	}
	dir := r.t.TempDir()
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, segment.String()+".v1.clicks"), log, 0o600))
	r.ship(dir)
	r.visitAll()
	r.node.Close()
	r.ship(r.node.Env["CLICK_DIR"])
	r.start(r.node)
	r.shipCDNLog()
	r.runChores("flush_clicks", "enforce_caps", "merge_rollups", "age_clicks", "age_clicks", "reconcile_clicks")
}

func (r *recorder) shipCDNLog() {
	env := maps.Clone(r.Serve.Env)
	delete(env, "API_ADDR")
	env["CACHING_MODE"] = "cdn"
	serve, err := r.AddServe(env)
	require.NoError(r.t, err)
	r.start(serve)
	defer serve.Close()
	dir := r.t.TempDir()
	line := jsonOf(map[string]any{
		"RayID": "8f01", "EdgeStartTimestamp": time.Now().UnixNano(), "EdgeResponseStatus": 302,
		"ClientIP":          "192.0.2.9",
		"ClientRequestHost": harness.ShortHost, "ClientRequestPath": "/plain",
		"ClientRequestUserAgent": harness.Browser,
	})
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, "cloudflare.log"), []byte(line+"\n"), 0o600))
	_, err = harness.Run(r.t.Context(), harness.Env{
		"CACHING_MODE": "cdn", "CDN_LOG_DIR": dir, "VISITOR_KEY": env["VISITOR_KEY"],
		"NODE_NAME": "cdn", "INGEST_URL": serve.URL, "INGEST_TOKEN": env["INGEST_TOKEN"],
	}, "ship", "--drain")
	require.NoError(r.t, err)
}
