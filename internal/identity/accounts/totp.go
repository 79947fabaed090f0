package accounts

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"image/png"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp/totp"

	"waypost/ent"
	"waypost/ent/user"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/store"
)

const (
	totpPurpose   = "totp secret"
	totpStep      = 30 // seconds
	qrPixels      = 240
	recoveryCodes = 10
)

var (
	errWrongCode = fault.At("code", fault.InvalidCredentials, "The code is wrong, or was already used.")
	errTOTPIsOn  = fault.New(fault.InvalidInput,
		"Two-step verification is already on. Turn it off first to change authenticators.")
	errTOTPIsOff = fault.New(fault.InvalidInput, "Two-step verification is not set up.")
)

// Enrolment is a secret for an authenticator, as text and as a PNG of its QR code.
type Enrolment struct {
	Secret string
	QRCode []byte
}

// BeginTOTP gives the viewer a secret, which has no effect until it is confirmed.
func (s *Service) BeginTOTP(ctx context.Context, password string) (Enrolment, error) {
	person, err := s.reauthenticate(ctx, password)
	if err != nil {
		return Enrolment{}, err
	}
	key, err := totp.Generate(totp.GenerateOpts{Issuer: s.Brand.ServiceName, AccountName: person.Email})
	if err != nil {
		return Enrolment{}, err
	}
	sealed, err := s.Keys.Seal(totpPurpose, []byte(key.Secret()))
	if err != nil {
		return Enrolment{}, err
	}
	if err := person.Update().Where(user.TotpEnabled(false)).SetTotpSecret(sealed).SetTotpLastStep(0).
		Exec(ctx); ent.IsNotFound(err) {
		return Enrolment{}, errTOTPIsOn
	} else if err != nil {
		return Enrolment{}, err
	}
	picture, err := key.Image(qrPixels, qrPixels)
	if err != nil {
		return Enrolment{}, err
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return Enrolment{Secret: key.Secret(), QRCode: encoded.Bytes()}, err
}

// ConfirmTOTP turns two-step verification on, and returns the recovery codes.
func (s *Service) ConfirmTOTP(ctx context.Context, code string) (codes []string, err error) {
	viewer, err := s.holder(ctx)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		person, err := lockUser(ctx, tx, viewer.ID)
		switch {
		case err != nil:
			return err
		case person.TotpEnabled:
			return errTOTPIsOn
		case len(person.TotpSecret) == 0:
			return errTOTPIsOff
		}
		if err := s.spendCode(ctx, person, code); err != nil {
			return err
		}
		var hashes []string
		codes, hashes = newRecoveryCodes()
		if err := person.Update().SetTotpEnabled(true).SetRecoveryCodes(hashes).Exec(ctx); err != nil {
			return err
		}
		if err := sessions.EndAll(ctx, tx.Ent, person.ID, currentSession(ctx)); err != nil {
			return err
		}
		return s.notify(ctx, tx, person, "Two-step verification was turned on")
	})
	return codes, err
}

// DisableTOTP turns two-step verification off.
func (s *Service) DisableTOTP(ctx context.Context, password string) error {
	person, err := s.reauthenticate(ctx, password)
	if err != nil || !person.TotpEnabled {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error { return s.turnOffTOTP(ctx, tx, person) })
}

func (s *Service) turnOffTOTP(ctx context.Context, tx *store.Tx, person *ent.User) error {
	tx.Queue(access.AcrossTenants(ctx), `DELETE FROM two_step_resets WHERE id = $1`, person.ID)
	err := tx.Ent.User.UpdateOne(person).SetTotpEnabled(false).ClearTotpSecret().ClearRecoveryCodes().Exec(ctx)
	if err != nil {
		return err
	}
	return s.notify(ctx, tx, person, "Two-step verification was turned off")
}

// RenewRecoveryCodes replaces the viewer's recovery codes.
func (s *Service) RenewRecoveryCodes(ctx context.Context, password string) ([]string, error) {
	person, err := s.reauthenticate(ctx, password)
	if err != nil {
		return nil, err
	}
	codes, hashes := newRecoveryCodes()
	if err = person.Update().Where(user.TotpEnabled(true)).SetRecoveryCodes(hashes).Exec(ctx); ent.IsNotFound(err) {
		err = errTOTPIsOff
	}
	return codes, err
}

// spendCode accepts each code once. The person's row must be locked.
func (s *Service) spendCode(ctx context.Context, person *ent.User, typed string) error {
	code := plainCode(typed)
	if i := slices.Index(person.RecoveryCodes, hashRecoveryCode(code)); i >= 0 {
		return person.Update().SetRecoveryCodes(slices.Delete(person.RecoveryCodes, i, i+1)).Exec(ctx)
	}
	secret, _, err := s.Keys.Open(totpPurpose, person.TotpSecret)
	if err != nil {
		return err
	}
	current := s.Now().Unix() / totpStep
	// One step either way allows for a phone's clock.
	for step := max(current-1, person.TotpLastStep+1); step <= current+1; step++ {
		expected, err := totp.GenerateCode(string(secret), time.Unix(step*totpStep, 0))
		if err != nil {
			return err
		}
		if subtle.ConstantTimeCompare([]byte(expected), []byte(code)) == 1 {
			return person.Update().SetTotpLastStep(step).Exec(ctx)
		}
	}
	return errWrongCode
}

// newRecoveryCodes makes codes of 80 bits, too many to guess even from their fast hashes.
func newRecoveryCodes() (codes, hashes []string) {
	for range recoveryCodes {
		code := strings.ToLower(rand.Text()[:16])
		codes = append(codes, code[:4]+"-"+code[4:8]+"-"+code[8:12]+"-"+code[12:])
		hashes = append(hashes, hashRecoveryCode(code))
	}
	return codes, hashes
}

func hashRecoveryCode(code string) string { return hex.EncodeToString(keyring.Fingerprint(code)) }

func plainCode(typed string) string {
	return strings.ToLower(strings.ReplaceAll(strings.Join(strings.Fields(typed), ""), "-", ""))
}

// Reseal moves authenticator secrets to the newest key, so that an old one can be dropped.
func (s *Service) Reseal(ctx context.Context) error {
	people, err := s.Store.Ent.User.Query().Where(user.TotpSecretNotNil()).Select(user.FieldTotpSecret).All(ctx)
	for _, person := range people {
		secret, stale, unreadable := s.Keys.Open(totpPurpose, person.TotpSecret)
		if unreadable != nil {
			err = unreadable
		}
		if unreadable != nil || !stale {
			continue
		}
		sealed, err := s.Keys.Seal(totpPurpose, secret)
		if err != nil {
			return err
		}
		if err := s.Store.Ent.User.Update().Where(user.ID(person.ID), user.TotpSecret(person.TotpSecret)).
			SetTotpSecret(sealed).Exec(ctx); err != nil {
			return err
		}
	}
	return err
}
