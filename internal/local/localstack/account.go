package localstack

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

// nobody is the conventional unprivileged ID, for systems whose user database names none.
const nobody = 65534

// account is the user that runs Postgres: our own, unless we are root, which Postgres refuses.
type account struct {
	uid, gid uint32
	borrowed bool
}

// postgresAccount picks the account for a data folder. Data that exists keeps its owner.
func postgresAccount(data string) account {
	if os.Geteuid() != 0 {
		return account{uid: uint32(os.Geteuid()), gid: uint32(os.Getegid())}
	}
	if info, err := os.Stat(data); err == nil {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
			return account{uid: stat.Uid, gid: stat.Gid, borrowed: true}
		}
	}
	if u, err := user.Lookup("postgres"); err == nil {
		uid, uidErr := strconv.ParseUint(u.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(u.Gid, 10, 32)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return account{uid: uint32(uid), gid: uint32(gid), borrowed: true}
		}
	}
	return account{uid: nobody, gid: nobody, borrowed: true}
}

// command prepares a program to run as the account, with none of the caller's settings.
func (a account) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = "/"
	cmd.Env = serverEnv()
	if a.borrowed {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: a.uid, Gid: a.gid}}
	}
	return cmd
}

// own gives a file to the account.
func (a account) own(path string) error {
	if !a.borrowed {
		return nil
	}
	return os.Lchown(path, int(a.uid), int(a.gid))
}

// reach returns the name under which the account sees an open folder, and the files that its
// process must inherit for that name to work.
//
// A borrowed account cannot walk through root's 0700 home. But a path that starts at an inherited
// descriptor never visits the folder's parents, and Postgres tidies its data path without
// resolving links. This needs no mount and no capability, so it also works in a container.
func (a account) reach(dir *os.File) (string, []*os.File) {
	if a.borrowed && runtime.GOOS == "linux" {
		return "/proc/self/fd/3", []*os.File{dir}
	}
	return dir.Name(), nil
}

// serverEnv leaves out PG* and everything else that could steer a server or leak into it.
func serverEnv() []string {
	env := []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	if path := os.Getenv("LD_LIBRARY_PATH"); path != "" {
		env = append(env, "LD_LIBRARY_PATH="+path)
	}
	return env
}
