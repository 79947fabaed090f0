package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"waypost/internal/local/localstack"
)

// sharedDirVariable names a folder that lasts for one run of many packages. The first of them leaves a migrated
// cluster there, and each copies it, which is several times quicker than making one.
const sharedDirVariable = "WAYPOST_TEST_DIR"

// copyCluster gives a server's folder a copy of the shared cluster, and returns its password.
func copyCluster(ctx context.Context, sharedDir, to string) (string, error) {
	from := filepath.Join(sharedDir, "postgres")
	password, err := ensureCluster(ctx, from)
	if err != nil {
		return "", err
	}
	// cp keeps the files' owner, which under root is another account.
	said, err := exec.CommandContext(ctx, "cp", "-Rp", filepath.Join(from, "data"), to).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, said)
	}
	return password, nil
}

func ensureCluster(ctx context.Context, dir string) (string, error) {
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	// The password is written last, and so says that the cluster is whole.
	passwordFile := dir + ".password"
	if password, err := os.ReadFile(passwordFile); !errors.Is(err, fs.ErrNotExist) {
		return string(password), err
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	first := postgresServer{config: localstack.Postgres{Dir: dir, Password: rand.Text(), Disposable: true}}
	if err := first.run(ctx); err != nil {
		return "", err
	}
	defer first.process.Stop(10 * time.Second)
	if err := first.makeTemplate(ctx); err != nil {
		return "", err
	}
	// A clean stop, so that no copy begins with a recovery.
	if err := first.process.Signal(syscall.SIGINT); err != nil {
		return "", err
	}
	if exit := first.process.Wait(); exit.Code != 0 {
		return "", exit
	}
	return first.config.Password, os.WriteFile(passwordFile, []byte(first.config.Password), 0o600)
}
