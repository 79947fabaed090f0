//go:build !linux

package process

import (
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

// Without a parent-death signal, orphans run until the next start evicts them.
func signalOnParentDeath(*syscall.SysProcAttr, syscall.Signal) {}

// birthmark tells a process from every other that has had its ID. It is empty if none is running.
func birthmark(pid int) string {
	cmd := exec.Command("/bin/ps", "-o", "state=", "-o", "lstart=", "-p", strconv.Itoa(pid))
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	out, err := cmd.Output()
	fields := strings.Fields(string(out))
	if err != nil || len(fields) < 2 || strings.HasPrefix(fields[0], "Z") {
		return ""
	}
	return strings.Join(fields[1:], " ")
}
