// Command chdb puts ClickHouse's HTTP interface in front of chDB, the same engine as a library. It stands in for a
// server in tests and benchmarks. It asks for no password, and so listens on loopback only.
package main

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "chdb:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	self, _ := os.Executable() // Without it, the library must be named.
	library := flag.String("library", filepath.Join(filepath.Dir(self), "libchdb.so"), "the path of chDB's library")
	dir := flag.String("data", "", "the folder for the data (default: a temporary one)")
	port := flag.Int("port", 0, "the port (default: a free one)")
	flag.Parse()
	if *dir == "" {
		if *dir, err = os.MkdirTemp("", "waypost-chdb-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(*dir) }()
	}
	engine, err := openEngine(*library, *dir)
	if err != nil {
		return err
	}
	f := &front{engine: engine}
	first, err := f.take()
	if err != nil {
		return err
	}
	f.give(first)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())
	server := &http.Server{Handler: f, MaxHeaderBytes: maxURIBytes}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}
