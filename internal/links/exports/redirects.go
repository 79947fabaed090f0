package exports

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/platform/fair"
)

// Server is a kind of web server that can take over a domain's redirects.
type Server string

// StaticHost reads a _redirects file, as Netlify and Cloudflare Pages do.
const (
	Nginx      Server = "nginx"
	StaticHost Server = "redirects"
)

// WriteRedirects writes the caller's links on a domain as a server's configuration. A comment names each link that is
// left out, or that does less than it does here.
func (s *Service) WriteRedirects(ctx context.Context, to io.Writer, domain string, server Server) error {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return err
	}
	hostname, err := s.Links.Domains.Named(ctx, domain)
	if err != nil {
		return err
	}
	release, err := downloads.Take(ctx, fair.Caller(ctx))
	if err != nil {
		return err
	}
	defer release()
	out := bufio.NewWriter(to) // It keeps any error for Flush.
	var file redirectFile = staticFile{out}
	if server == Nginx {
		file = &nginxFile{out: out, hostname: hostname}
	}
	twins, err := s.twinsOn(ctx, hostname)
	if err != nil {
		return err
	}
	file.begin()
	for after := (&ent.Link{}); ; {
		page, err := s.pageAfter(ctx, after, link.Hostname(hostname))
		if err != nil {
			return err
		} else if len(page) == 0 {
			file.end()
			return out.Flush()
		}
		for _, row := range page {
			l, err := s.Links.Describe(ctx, row)
			if err != nil {
				return err
			}
			location, note := plainRedirect(l, s.Links.Now())
			if note != "" {
				fmt.Fprintf(out, "# %s: %s\n", codes.Path(row.Code), note)
			}
			if location != "" {
				file.add(row, location, twins[strings.ToLower(row.Code)])
			}
		}
		after = page[len(page)-1]
	}
}

// twinsOn returns, in lower case, the codes that differ from another only by their case.
func (s *Service) twinsOn(ctx context.Context, hostname string) (twins map[string]bool, err error) {
	return twins, s.Store.QueryRow(ctx, `
		SELECT coalesce(jsonb_object_agg(code, true), '{}') FROM (
			SELECT lower(code COLLATE "C") FROM links WHERE hostname = $1 GROUP BY 1 HAVING count(*) > 1
		) twins (code)`, hostname).Scan(&twins)
}

// plainRedirect returns where a link sends an ordinary visitor now, if that is no secret.
func plainRedirect(l links.Link, now time.Time) (location, note string) {
	options := l.Routing
	if options == nil {
		options = &routing.Options{}
	}
	switch {
	case l.State == links.Expired && options.ExpiredURL != "":
		return options.UTM.On(options.ExpiredURL), ""
	case l.State != links.Active:
		return "", "left out, as it is " + strings.ToLower(string(l.State))
	case l.Kind() == links.Unassigned:
		return "", "left out, as it has no destination"
	case l.Kind() == links.Page:
		return "", "left out, as it is a page"
	case options.HasForm():
		return "", "left out, as it asks for a password or a confirmation"
	}
	location = l.URL
	if len(options.Variants) > 0 {
		location = slices.MaxFunc(options.Variants, func(a, b routing.Variant) int { return a.Weight - b.Weight }).URL
	}
	// A rule with only times takes everyone, as a campaign's switch does.
	for _, r := range slices.Backward(options.Rules) {
		if len(r.Countries)+len(r.Platforms)+len(r.Languages)+len(r.QueryName) == 0 &&
			(r.From == nil || !now.Before(*r.From)) && (r.Until == nil || now.Before(*r.Until)) {
			location = r.URL
		}
	}
	if len(options.Rules)+len(options.Variants) > 0 || options.ForwardPath || options.ForwardQuery ||
		l.ExpiresAt != nil || l.ClickCap != nil {
		note = "always leads to one place, with no rules, forwarding or end"
	}
	if destination.OpensApp(location) && options.AppFallbackURL != "" {
		location, note = options.AppFallbackURL, "leads to its fallback, and no longer tries the app"
	}
	return options.UTM.On(options.Detour.Around(location)), note
}

type redirectFile interface {
	begin()
	add(row *ent.Link, location string, hasTwin bool)
	end()
}

type staticFile struct{ out io.Writer }

func (staticFile) begin() {}
func (staticFile) end()   {}

// placeholders are what such a host would replace in a path.
var placeholders = strings.NewReplacer(":", "%3A", "*", "%2A")

func (f staticFile) add(row *ent.Link, location string, _ bool) {
	fmt.Fprintf(f.out, "%s %s %d\n", placeholders.Replace(codes.Path(row.Code)), location, row.RedirectStatus)
}

// nginxFile is a whole file for conf.d.
type nginxFile struct {
	out      io.Writer
	hostname string
	// pieces are the parts of addresses that are too long for one of nginx's strings.
	pieces []string
}

// nginxStringBytes leaves room for escapes within nginx's 4,096.
const nginxStringBytes = 1000

var nginxEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// variable has the hostname, so that several domains' files can be loaded together.
func (f *nginxFile) variable(name string) string {
	return fmt.Sprintf("wp_%x_%s", crc32.ChecksumIEEE([]byte(f.hostname)), name)
}

func (f *nginxFile) begin() {
	fmt.Fprintf(f.out, `# The links of %s. Put this file in nginx's conf.d, and add your certificate to its server.
# Keep the next two lines in only the first such file.
map_hash_bucket_size 512;
map_hash_max_size 1048576;
geo $%s { default "$"; }
map $uri $%s {
`, f.hostname, f.variable("dollar"), f.variable("to"))
}

func (f *nginxFile) add(row *ent.Link, location string, hasTwin bool) {
	key := "/" + row.Code
	if hasTwin { // nginx matches a plain key in any case.
		key = "~^" + regexp.QuoteMeta(key) + "$"
	}
	value := strings.ReplaceAll(nginxEscapes.Replace(location), "$", "${"+f.variable("dollar")+"}")
	if len(value) > nginxStringBytes {
		value = ""
		for piece := range slices.Chunk([]byte(location), nginxStringBytes) {
			value += "${" + f.variable(fmt.Sprint(len(f.pieces))) + "}"
			f.pieces = append(f.pieces, nginxEscapes.Replace(string(piece)))
		}
	}
	fmt.Fprintf(f.out, "  \"%s\" \"%s\";\n", nginxEscapes.Replace(key), value)
}

func (f *nginxFile) end() {
	fmt.Fprintln(f.out, "}")
	for i, piece := range f.pieces {
		fmt.Fprintf(f.out, "geo $%s { default \"%s\"; }\n", f.variable(fmt.Sprint(i)), piece)
	}
	fmt.Fprintf(f.out, `server {
  listen 80;
  server_name %[1]s;
  rewrite ^(/.+)/$ $1;
  if ($%[2]s) { return 302 $%[2]s; }
  return 404;
}
`, f.hostname, f.variable("to"))
}
