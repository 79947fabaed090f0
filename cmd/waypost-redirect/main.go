// Command waypost-redirect runs one redirect node, set up by WAYPOST_* variables.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"waypost/internal/core/admin"
	"waypost/internal/core/settings"
	"waypost/redirect"
)

// At the default, the collector would let each byte of the certificate cache cost two.
const gcPercentWithCertificates = 40

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "waypost-redirect:", settings.Redact(err.Error()))
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 1 && args[0] == "--version" {
		fmt.Println("waypost-redirect", admin.Version())
		return nil
	}
	if len(args) > 0 {
		usage := "takes no arguments, and reads these variables (see docs/settings.md):\n  " +
			strings.Join(settings.Names[redirect.Settings](), "\n  ")
		if args[0] != "-h" && args[0] != "--help" {
			return errors.New(usage)
		}
		fmt.Println("waypost-redirect serves short links. It", usage)
		return nil
	}
	loaded, err := settings.Load[redirect.Settings](settings.Environment())
	if err != nil {
		return err
	}
	if loaded.TLSAddr != "" && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercentWithCertificates)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	node, err := redirect.Start(ctx, loaded, redirect.Options{Log: loaded.Logger()})
	if err != nil {
		return err
	}
	<-ctx.Done()
	return node.Close()
}
