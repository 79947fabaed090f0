package localstack

import (
	"context"
	"fmt"
	"os/exec"
)

// FindPostgresClient returns a program such as pg_dump for a server of the given major version. It
// takes the oldest that will do, since what a newer one writes may not load into that server.
func FindPostgresClient(ctx context.Context, program string, major int) (string, error) {
	var best string
	var bestMajor int
	for _, path := range candidates("postgres", program, postgresPlaces) {
		got := majorVersion(exec.CommandContext(ctx, path, "--version"), postgresVersion)
		if got == major {
			return path, nil
		}
		if got > major && (best == "" || got < bestMajor) {
			best, bestMajor = path, got
		}
	}
	if best == "" {
		return "",
			fmt.Errorf(
				"found no %s of Postgres %d or later: install it, for example with apt install postgresql-client-%[2]d",
				program, major)
	}
	return best, nil
}
