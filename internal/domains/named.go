package domains

import (
	"context"
	"strings"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
)

// Named returns the hostname that a caller means: the one given, whoever has it now, or else their default.
func (s *Service) Named(ctx context.Context, named string) (string, error) {
	if caller, _ := access.Caller(ctx); strings.TrimSpace(named) == "" || caller.InSandbox {
		on, err := s.ForNewLink(ctx, "")
		if err != nil {
			return "", err
		}
		return on.Hostname, nil
	}
	host, ok := readHost(named)
	if !ok {
		return "", fault.At("domain", fault.InvalidInput, "The domain is not a hostname.")
	}
	return host, nil
}
