package linkfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Headers as keyOf gives them. Those of a field are in order of preference.
var headers = map[Field]string{
	FieldURL: "longurl destinationurl destination originalurl targeturl target longlink originallink destinationlink " +
		"redirecturl redirectto fullurl desturl zielurl ziel destino url urls link links href to",
	FieldCode: "code shortcode alias customalias slug customslug keyword key shortkey backhalf " +
		"custombackhalf slashtag " +
		"shorturl shortlink shortenedurl shortenedlink bitlink tinyurl short path kurzlink kürzel from",
	FieldCustomLink: "custombitlink custombitlinks customlink customlinks",
	FieldDomain:     "domain shortdomain host hostname",
	FieldTitle:      "title linktitle pagetitle titel titre título titulo name linkname label",
	FieldNotes:      "notes note comments comment description",
	FieldExternalID: "externalid",
	FieldMetadata:   "metadata",
	FieldTags:       "tags tag labels",
	FieldCreatedAt: "createdat created datecreated createddate creationdate createdon creationtime createdtime " +
		"timestamp dateadded added erstellt date datum",
	FieldStartsAt: "startsat validsince metavalidsince validfrom startdate starts activefrom",
	FieldExpiresAt: "expiresat validuntil metavaliduntil expires expiry expirydate expiration expirationdate " +
		"expireson expireat expirein expire expirationat expiredat expirytime expirationtime validto validtill " +
		"validthrough activeuntil until enddate endsat ends",
	FieldClicks: "clicks totalclicks clickcount clickstotal visits visitssummarytotal visitscount visitcount " +
		"totalvisits engagements totalengagements hits klicks",
	FieldClickCap:       "clickcap maxvisits metamaxvisits maxclicks clicklimit clickslimit visitlimit visitslimit",
	FieldRedirectStatus: "redirectstatus redirecttype redirectcode statuscode httpstatus",
	FieldState:          "state status active isactive enabled isenabled " + stoppedKeys,
	FieldArchived:       "archived isarchived",
	FieldPrivate:        "private isprivate",
	FieldAnyCase:        "anycase",
	FieldRouting:        "routing",
	FieldForwardQuery:   "forwardquery forwardparameters",
	FieldExpiredURL:     "expiredurl expirationurl expiryurl",
	FieldIOSURL:         "ios iosurl iphone iphoneurl devicelongurlsios",
	FieldAndroidURL:     "android androidurl devicelongurlsandroid",
	FieldDesktopURL:     "desktop desktopurl devicelongurlsdesktop",
	FieldCountryURLs:    "geo geotargeting",
	FieldVariants:       "testvariants variants",
	FieldRedirectRules:  "redirectrules",
}

// stoppedKeys head a flag, or a time, that is set for a link which no longer serves.
const stoppedKeys = "disabled isdisabled disabledat deactivated inactive paused banned isbanned bannedat blocked " +
	"isblocked suspended deleted isdeleted deletedat trashed expired isexpired"

var stops = strings.Fields(stoppedKeys)

// stopWord is such a header in other languages.
var stopWord = regexp.MustCompile(`^bann(?:ie?|t)$|gesperrt|bloqu|blocca|d[eé]s?a[ck]tiv|disattiv|` +
	`ina[ck]ti[fv]|supprim|gelöscht|eliminad|заблок|отключ|удал|無効|禁用|停用|차단`)

func namesStop(key string) bool {
	return slices.Contains(stops, key) || stopWord.MatchString(key)
}

type meaning struct {
	field Field
	rank  int
}

var meanings = func() map[string]meaning {
	all := map[string]meaning{}
	for field, keys := range headers {
		for rank, key := range strings.Fields(keys) {
			all[key] = meaning{field, rank}
		}
	}
	return all
}()

func namesDestination(key string) bool { return meanings[key].field == FieldURL }

// isVague reports whether a header can name the short link as well as the destination.
func isVague(key string) bool {
	return namesDestination(key) && meanings[key].rank >= meanings["url"].rank
}

// passwordWord has Polr's secret key, which a visitor needs too.
var passwordWord = regexp.MustCompile(`passwor[dt]|passcode|^pass$|^pwd$|^secretkey$|kennwort|motdepasse|contraseña|` +
	`^senha$|palavrapasse|wachtwoord|lösenord|adgangskode|passord|salasana|has[łl]o|heslo|jelszó|[şs]ifre|` +
	`^parol[aă]$|katasandi|mậtkhẩu|парол|パスワード|暗証|密[码碼]|비밀번호|암호|كلمةالمرور|סיסמה`)

func namesPassword(key string) bool { return passwordWord.MatchString(key) }

var aside = regexp.MustCompile(`\([^()]*\)\W*$`)

// keyOf drops case, spacing, punctuation and an aside such as "(UTC)".
func keyOf(header string) string {
	if len(header) > 100 {
		return ""
	}
	if strings.Contains(header, "(") {
		header = aside.ReplaceAllString(header, "")
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

func keysOf(names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = keyOf(name)
	}
	return keys
}

func knownNames(r record) (count int) {
	for _, cell := range r.cells {
		if _, known := meanings[keyOf(cell)]; known {
			count++
		}
	}
	return count
}

// signatures are sets of headers that occur together in only one service's files.
var signatures = []struct{ source, keys string }{
	{Own, "code url importedclicks"},
	{Own, "code url anycase"},
	{Own, "line reason code url"},
	{Shlink, "shortcode shorturl longurl"},
	{Shlink, "shortcode longurl forwardquery"},
	{Kutt, "address target"},
	{"Bitly", "bitlink"},
	{"Bitly", "custombitlinks"},
	{"Bitly", "link customlink"},
	{"Bitly", "id link longurl"},
	{Dub, "shortlink destinationurl"},
	{Dub, "shortlink key url"},
	{Dub, "domain key url"},
	{"YOURLS", "keyword url"},
	{"YOURLS", "shorturl url timestamp"},
}

func sourceOf(keys []string) string {
	for _, signature := range signatures {
		if !slices.ContainsFunc(strings.Fields(signature.keys), func(key string) bool {
			return !slices.Contains(keys, key)
		}) {
			return signature.source
		}
	}
	return ""
}
