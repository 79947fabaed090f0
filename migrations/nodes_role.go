package migrations

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// nodesViews are all that a redirect node reads.
const nodesViews = "projected_links, projected_tenants, projected_codes, projected_hosts, projected_stops"

// AdmitNodes lets the role in a node's replica URL read what nodes need. If there is no such role, it makes one with
// the URL's password.
func AdmitNodes(ctx context.Context, databaseURL, replicaURL string) error {
	node, err := pgx.ParseConfig(replicaURL)
	if err != nil {
		return fmt.Errorf("WAYPOST_REDIRECT_REPLICA_URL: %w", err)
	}
	db, err := open(databaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	var creation string
	err = db.QueryRowContext(ctx, `
		SELECT CASE WHEN EXISTS (SELECT FROM pg_roles WHERE rolname = $1::text) THEN ''
			ELSE format('CREATE ROLE %I LOGIN PASSWORD %L', $1::text, $2::text) END`, node.User, node.Password).
		Scan(&creation)
	if err == nil {
		_, err = db.ExecContext(ctx, strings.Join([]string{
			creation, "GRANT SELECT ON " + nodesViews + " TO " + pgx.Identifier{node.User}.Sanitize(),
		}, ";"))
	}
	if err != nil {
		return fmt.Errorf("let the redirect nodes read as %s: %w", node.User, err)
	}
	return nil
}
