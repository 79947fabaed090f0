// Package brand owns how the operator's service presents itself: its name, logo, contact, terms and tax details.
package brand

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Settings are the operator's choices.
type Settings struct {
	ServiceName    string `env:"SERVICE_NAME" envDefault:"Waypost"`
	LogoFile       string `env:"LOGO_FILE"`
	AccentColour   string `env:"ACCENT_COLOUR"`
	SupportContact string `env:"SUPPORT_CONTACT"`
	TermsURL       string `env:"TERMS_URL"`
	PrivacyURL     string `env:"PRIVACY_URL"`
	RefundURL      string `env:"REFUND_URL"`

	SellerAddress string  `env:"SELLER_ADDRESS"`
	TaxID         string  `env:"TAX_ID"`
	TaxName       string  `env:"TAX_NAME" envDefault:"VAT"`
	TaxPercent    float64 `env:"TAX_PERCENT"`
}

// LogoPath is where the logo is served.
const LogoPath = "/brand/logo"

var logoTypes = map[string]string{
	".svg": "image/svg+xml", ".png": "image/png", ".webp": "image/webp", ".jpg": "image/jpeg", ".jpeg": "image/jpeg",
}

// Check names every setting that cannot be shown.
func (s Settings) Check() error {
	var problems []error
	for name, link := range map[string]string{
		"TERMS_URL": s.TermsURL, "PRIVACY_URL": s.PrivacyURL, "REFUND_URL": s.RefundURL,
	} {
		if link != "" && !isPage(link) {
			problems = append(problems, fmt.Errorf("WAYPOST_%s must be an http or https URL", name))
		}
	}
	if s.SupportContact != "" && !isPage(s.SupportContact) &&
		(!strings.Contains(s.SupportContact, "@") || strings.ContainsAny(s.SupportContact, ": ")) {
		problems = append(problems, errors.New("WAYPOST_SUPPORT_CONTACT must be a URL or an e-mail address"))
	}
	if !regexp.MustCompile(`^(#[0-9a-fA-F]{6})?$`).MatchString(s.AccentColour) {
		problems = append(problems, errors.New("WAYPOST_ACCENT_COLOUR must look like #1a56db"))
	}
	if !(s.TaxPercent >= 0 && s.TaxPercent <= 100) {
		problems = append(problems, errors.New("WAYPOST_TAX_PERCENT must be between 0 and 100"))
	}
	if _, err := os.Stat(s.LogoFile); s.LogoFile != "" && (err != nil || s.logoType() == "") {
		problems = append(problems, errors.New("WAYPOST_LOGO_FILE must be an SVG, PNG, WebP or JPEG file that exists"))
	}
	return errors.Join(problems...)
}

func isPage(link string) bool {
	parsed, err := url.Parse(link)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

func (s Settings) logoType() string { return logoTypes[strings.ToLower(filepath.Ext(s.LogoFile))] }

// ServeLogo sandboxes the file, since an SVG can hold a script.
func (s Settings) ServeLogo(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", s.logoType())
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Cache-Control", "public, max-age=3600")
	http.ServeFile(w, r, s.LogoFile)
}

// Seller is who issued a receipt. It is stored with each, so that a later change of settings alters none.
type Seller struct {
	Name       string  `json:"name"`
	Address    string  `json:"address,omitempty"`
	TaxID      string  `json:"taxId,omitempty"`
	TaxName    string  `json:"taxName,omitempty"`
	TaxPercent float64 `json:"taxPercent,omitempty"`
}

// Seller returns today's details.
func (s Settings) Seller() Seller {
	return Seller{
		Name: s.ServiceName, Address: s.SellerAddress, TaxID: s.TaxID, TaxName: s.TaxName, TaxPercent: s.TaxPercent,
	}
}

// TaxIn returns the tax that a total includes, rounded half up. The total must be a top-up's size.
func (s Seller) TaxIn(total int64) int64 {
	const whole = 1_000_000
	rate := int64(math.Round(s.TaxPercent * whole / 100))
	return (2*total*rate + whole + rate) / (2 * (whole + rate))
}
