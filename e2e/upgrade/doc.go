// Package upgrade tests that today's programs take over from a released version: they open all that it stored, and
// answer as it did. docs/contributing.md says how testdata/ is recorded.
package upgrade
