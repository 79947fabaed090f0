// Package scale owns the slow tests of production set-ups: several processes, replicated stores with a
// primary killed under load, backups and deployment. They have the build tag scale; `make test-scale` runs them.
package scale
