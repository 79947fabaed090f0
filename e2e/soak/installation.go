package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"waypost/e2e/harness"
)

// installation is the two stores, and two of each of our programs.
type installation struct {
	*harness.Cluster
	serves, nodes, shippers []*harness.Service
}

func install(ctx context.Context, dir string, budget int) (*installation, error) {
	cluster, err := harness.StartCluster(ctx, dir,
		harness.Env{"RATE_LIMITS": "off", "PROJECTION_BYTES": fmt.Sprint(budget)})
	if err != nil {
		return nil, err
	}
	in := &installation{Cluster: cluster}
	if err := in.addPrograms(ctx); err != nil {
		cluster.Close()
		return nil, err
	}
	return in, nil
}

func (in *installation) addPrograms(ctx context.Context) error {
	second, err := in.AddServe(nil)
	if err != nil {
		return err
	}
	in.serves = []*harness.Service{in.Serve, second}
	if err := errors.Join(second.Start(ctx), in.AwaitProjection(ctx)); err != nil {
		return err
	}
	replica, err := in.ReplicaURL(ctx)
	if err != nil {
		return err
	}
	for i, serve := range in.serves {
		node, err := in.AddNode(harness.Env{"REDIRECT_REPLICA_URL": replica})
		if err != nil {
			return err
		}
		shipper, err := in.AddShipper(node)
		if err != nil {
			return err
		}
		shipper.Env["INGEST_URL"] = serve.URL
		serve.Name, node.Name, shipper.Name = fmt.Sprint("serve-", i+1), fmt.Sprint("node-", i+1),
			fmt.Sprint("ship-", i+1)
		in.nodes, in.shippers = append(in.nodes, node), append(in.shippers, shipper)
		if err := errors.Join(node.Start(ctx), shipper.Start(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// survivors are one process of each program, whose memory is watched. The shipper's API is not one of them.
func (in *installation) survivors() []*harness.Service {
	return []*harness.Service{in.serves[1], in.nodes[1], in.shippers[0]}
}

// exits reports the processes that have ended by themselves.
func (in *installation) exits() (err error) {
	for _, service := range in.Services() {
		select {
		case <-service.Done():
			err = errors.Join(err, service.Wait())
		default:
		}
	}
	return err
}

var crashLine = regexp.MustCompile(`(panic|fatal error): .*`)

func (in *installation) crashes() (err error) {
	for _, service := range in.Services() {
		if line := crashLine.FindString(service.Output.String()); line != "" {
			err = errors.Join(err, fmt.Errorf("%s printed %s", service.Name, line))
		}
	}
	return err
}

func (in *installation) saveLogs() error {
	dir, err := os.MkdirTemp("", "waypost-soak-logs-")
	if err != nil {
		return err
	}
	for _, service := range in.Services() {
		err = errors.Join(err,
			os.WriteFile(filepath.Join(dir, service.Name+".log"), []byte(service.Output.String()), 0o600))
	}
	fmt.Println("The logs are in", dir)
	return err
}

func urlsOf(services []*harness.Service) (urls []string) {
	for _, service := range services {
		urls = append(urls, service.URL)
	}
	return urls
}
