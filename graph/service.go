package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/brand"
)

func (q query) Service(context.Context) (*generated.Service, error) {
	s := q.Settings
	service := &generated.Service{
		Name: s.Brand.ServiceName, SupportContact: orNull(s.Brand.SupportContact),
		TermsURL: orNull(s.Brand.TermsURL), PrivacyURL: orNull(s.Brand.PrivacyURL),
		RefundURL: orNull(s.Brand.RefundURL),
		SignUp:    toEnum[generated.SignUpMode](s.SignUp), ShortURL: q.App.Domains.Shared().Origin,
		MailIsLocal:  q.Mail.IsLocal(),
		PricePerLink: q.money(s.Wallet.PricePerLink), SignUpCredit: q.money(s.Wallet.SignUpCredit),
		MinimumTopUp: q.money(s.Payments.MinTopUp),
	}
	if s.Brand.LogoFile != "" {
		service.LogoURL = new(brand.LogoPath)
	}
	if s.Brand.TaxPercent > 0 {
		service.IncludedTax = &s.Brand.TaxName
	}
	if s.SSO.Issuer != "" {
		service.SingleSignOn = &s.SSO.Name
	}
	if provider := s.Payments.Current(); provider != nil {
		service.PaymentProvider = new(provider.Name())
	}
	return service, nil
}

func (q query) money(amount int64) *wallet.Money { return new(q.Wallets.Money(amount)) }
