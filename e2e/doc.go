// Package e2e owns the tests of the whole product, on the real binaries and real stores. They check
// order and outcome, and wait generously; bench/ measures how long things take.
package e2e
