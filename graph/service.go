package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/brand"
)

func (r serviceAPI) Service(ctx context.Context) (*generated.Service, error) {
	list, err := r.wallets.PriceList(ctx, r.wallets.Store)
	if err != nil {
		return nil, err
	}
	s := r.settings
	service := &generated.Service{
		Name: s.Brand.ServiceName, SupportContact: orNull(s.Brand.SupportContact),
		TermsURL: orNull(s.Brand.TermsURL), PrivacyURL: orNull(s.Brand.PrivacyURL),
		RefundURL: orNull(s.Brand.RefundURL),
		SignUp:    toEnum[generated.SignUpMode](s.SignUp), ShortURL: r.domains.Shared().Origin,
		MailIsLocal:  r.mail.IsLocal(),
		PricePerLink: r.money(list.Tariff().Cost(1)), SignUpCredit: r.money(s.Wallet.Welcome(list)),
		MinimumTopUp: r.money(s.Payments.LeastTopUp(s.Wallet.Currency)),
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

func (r serviceAPI) money(amount int64) *wallet.Money { return new(r.wallets.Money(amount)) }
