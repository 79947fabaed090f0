// Package challengetest owns the browser's side of a challenge, for tests.
package challengetest

import (
	"encoding/base64"
	"encoding/json"

	altcha "github.com/altcha-org/altcha-lib-go"

	"waypost/internal/platform/challenge"
)

// Solve returns the value for challenge.Header, or "" if there is no solution.
func Solve(c challenge.Challenge) string {
	solution, err := altcha.SolveChallenge(c.Challenge, c.Salt, altcha.Algorithm(c.Algorithm), c.MaxNumber, 0, nil)
	if err != nil || solution == nil {
		return ""
	}
	payload, _ := json.Marshal(altcha.Payload{ // Strings and a number always encode.
		Algorithm: c.Algorithm, Challenge: c.Challenge, Number: int64(solution.Number), Salt: c.Salt,
		Signature: c.Signature,
	})
	return base64.StdEncoding.EncodeToString(payload)
}
