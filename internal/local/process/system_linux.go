package process

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
)

func signalOnParentDeath(attr *syscall.SysProcAttr, sig syscall.Signal) { attr.Pdeathsig = sig }

// birthmark tells a process from every other that has had its ID. It is empty if none is running.
func birthmark(pid int) string {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return ""
	}
	// Positions after the command name, which may itself hold spaces and brackets.
	const state, threads, startTime = 0, 17, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime {
		return ""
	}
	// A dead main thread shows as a zombie while other threads still hold the process's ports.
	if fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return ""
	}
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id") // Some sandboxes hide it.
	return fields[startTime] + "@" + string(bytes.TrimSpace(boot))
}
