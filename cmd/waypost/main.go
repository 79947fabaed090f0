// Command waypost is the management plane and the operator's tools.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"waypost/internal/core/admin"
	"waypost/internal/core/settings"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Up      upCommand      `cmd:"" help:"Run the whole product on this machine, with its own Postgres and Redis."`
	Serve   serveCommand   `cmd:"" help:"Run the API and the workers."`
	Ship    shipCommand    `cmd:"" help:"Deliver a redirect node's click log to the API."`
	Migrate migrateCommand `cmd:"" help:"Bring the database schema up to date."`
	Doctor  doctorCommand  `cmd:"" help:"Check the settings, stores, backups, DNS, mail, GeoIP and a real visit."`
	Backup  backupCommand  `cmd:"" help:"Write an encrypted snapshot of the database to a file, a pipe or the place for backups."`
	Restore restoreCommand `cmd:"" help:"Load a backup into an empty database, and recover what has happened since."`
	Import  importCommand  `cmd:"" help:"Import links from a file, or from a Bitly or Shlink account."`
	Export  exportCommand  `cmd:"" help:"Save a workspace's links, clicks or conversions."`
	Events  eventsCommand  `cmd:"" help:"Print a workspace's clicks, conversions and changes, a line of JSON for each."`
	Demo    demoCommand    `cmd:"" help:"Fill a separate workspace with synthetic links and clicks."`

	Links struct {
		Create     linksCreateCommand     `cmd:"" help:"Make a link, and print its short URL."`
		List       linksListCommand       `cmd:"" help:"List links, newest first."`
		Edit       linksEditCommand       `cmd:"" help:"Change a link."`
		Deactivate linksDeactivateCommand `cmd:"" help:"Stop a link, until it is activated."`
		Activate   linksActivateCommand   `cmd:"" help:"Undo a deactivation."`
		Delete     linksDeleteCommand     `cmd:"" help:"Delete a link. Its code is never issued again."`
		QR         linksQRCommand         `cmd:"" name:"qr" help:"Save a link's QR code, or many as a ZIP or a PDF."`
		Stats      linksStatsCommand      `cmd:"" help:"Show a link's clicks."`
	} `cmd:"" help:"A workspace's links, on the server at WAYPOST_API_URL."`
	Operator struct {
		Add operatorAddCommand `cmd:"" help:"Make an operator's account, or give an existing account that role and a new password."`
	} `cmd:"" help:"The people who run the platform."`
	GeoIP struct {
		Update geoipUpdateCommand `cmd:"" help:"Download GeoLite2 if WAYPOST_MAXMIND_LICENSE_KEY is set, and DB-IP Lite if not."`
	} `cmd:"" name:"geoip" help:"The database that gives clicks their country."`
	Clicks struct {
		Recount    recountCommand    `cmd:"" help:"Rebuild the rollups and every link's total from the stored clicks."`
		Reclassify reclassifyCommand `cmd:"" help:"Tell people from bots again, as this release would, and recount."`
		Reconcile  reconcileCommand  `cmd:"" help:"Compare the clicks served, stored and shown on recent days."`
		Move       moveCommand       `cmd:"" help:"Take the clicks from Postgres to WAYPOST_CLICKHOUSE_URL, while the service runs."`
	} `cmd:"" help:"Stored clicks."`
	Wallet struct {
		Verify walletVerifyCommand `cmd:"" help:"Prove that each balance equals its ledger entries."`
	} `cmd:"" help:"Tenants' money."`
	Projection struct {
		Verify  verifyCommand  `cmd:"" help:"Compare Redis with Postgres, and repair it."`
		Rebuild rebuildCommand `cmd:"" help:"Write every record from Postgres to Redis, stops first."`
	} `cmd:"" help:"The copy of the links in Redis that redirects are served from."`

	Completion completionCommand `cmd:"" help:"Print the line that makes a shell complete these commands."`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "waypost:", settings.Redact(err.Error()))
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	// These are the defaults of flags, which are read before any command runs.
	if err := settings.AdoptFiles("WAYPOST_API_URL", "WAYPOST_API_KEY", "WAYPOST_IMPORT_TOKEN"); err != nil {
		return err
	}
	parser := kong.Must(&commands{},
		kong.Name("waypost"),
		kong.Description("A link platform. Settings are WAYPOST_* variables; docs/settings.md lists them."),
		kong.Vars{"version": "waypost " + admin.Version()},
		kong.ShortUsageOnError(),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	kongplete.Complete(parser)
	parsed, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	return parsed.Run()
}
