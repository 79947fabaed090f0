package projection

import (
	"context"
	"encoding/json"
	"encoding/pem"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// A host's row can be a thousand times the size of a link's.
const maxHostsInPage = 200

// Hosts returns the three records of each host with one of these IDs.
func (s Source) Hosts(ctx context.Context, ids ...uuid.UUID) ([]Row, error) {
	return s.hosts(ctx, `WHERE id = ANY($1)`, ids)
}

// HostsAfter returns the records of a page of all hosts, in ID order.
func (s Source) HostsAfter(ctx context.Context, after uuid.UUID, limit int) ([]Row, error) {
	return s.hosts(ctx, `WHERE id > $1 ORDER BY id LIMIT $2`, after, min(limit, maxHostsInPage))
}

func (s Source) hosts(ctx context.Context, filter string, args ...any) ([]Row, error) {
	rows, err := s.DB.Query(ctx,
		`SELECT id, hostname, tenant_id, shared, root_url, fallback_url, pages, apple_association,
		asset_links, challenge_token, challenge_answer, chain, sealed_key, epoch, version, also_serves
		FROM projected_hosts `+filter, args...)
	if err != nil {
		return nil, err
	}
	var (
		id, owner, also             pgtype.UUID
		hostname                    string
		shared                      bool
		site                        Site
		pagesJSON, chain, sealedKey []byte
		epoch, counter              int
		found                       []Row
	)
	targets :=
		[]any{&id, &hostname, &owner, &shared, &site.RootURL, &site.FallbackURL, &pagesJSON, &site.AppleAssociation,
			&site.AssetLinks, &site.ChallengeToken, &site.ChallengeAnswer, &chain, &sealedKey, &epoch, &counter, &also}
	_, err = pgx.ForEachRow(rows, targets, func() error {
		version := NewVersion(epoch, counter)
		var pages Pages
		// Null or damaged, they are the platform's: one row must not fail a build.
		_ = json.Unmarshal(pagesJSON, &pages)
		site.Version, site.Owner = version, owner.Bytes
		site.SetPages(pages)
		certificate := Certificate{Version: version, SealedKey: sealedKey, Chain: certificatesIn(chain)}
		host := Host{
			Version: version, Owner: owner.Bytes, Also: also.Bytes, Shared: shared,
			HasSite: !site.isEmpty(), HasCertificate: len(sealedKey) > 0 && len(certificate.Chain) > 0,
		}
		// The host's own comes last, so that a node that has heard of it has heard of the others.
		found = append(found,
			Row{Entry{HostKey(KindCertificate, hostname), certificate.Encode()}, id.Bytes},
			Row{Entry{HostKey(KindSite, hostname), site.Encode()}, id.Bytes},
			Row{Entry{HostKey(KindHost, hostname), host.Encode()}, id.Bytes})
		return nil
	})
	return found, err
}

func certificatesIn(chain []byte) (ders [][]byte) {
	for block, rest := pem.Decode(chain); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			ders = append(ders, block.Bytes)
		}
	}
	return ders
}
