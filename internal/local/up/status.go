package up

import (
	"sync"
)

// status tracks the five processes, and keeps local.json current between publish and withdraw.
type status struct {
	dir     string
	console *console

	mu   sync.Mutex
	file *Local
	pids map[string]int
	down map[string]bool
}

func (s *status) publish(file Local) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file = &file
	return s.write()
}

func (s *status) withdraw() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file = nil
	return removeLocal(s.dir)
}

func (s *status) set(name string, pid int, ready bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pids[name] = pid
	if ready {
		delete(s.down, name)
	} else {
		s.down[name] = true
	}
	if s.file == nil {
		return
	}
	// A full disk is no reason to stop serving redirects.
	if err := s.write(); err != nil {
		s.console.printf("local.json is out of date: %v\n", err)
	}
}

func (s *status) write() error {
	s.file.PIDs, s.file.Ready = s.pids, len(s.down) == 0
	return replaceJSON(LocalPath(s.dir), s.file)
}
