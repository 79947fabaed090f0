package challenge_test

import (
	"encoding/base64"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	altcha "github.com/altcha-org/altcha-lib-go"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/challengetest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var oldKey, newKey = strings.Repeat("o", 32), strings.Repeat("n", 32)

type fixture struct {
	challenge.Service
	t   *testing.T
	now time.Time
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	db, err := store.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	f := &fixture{t: t, now: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}
	f.Service = challenge.Service{
		Settings: challenge.Settings{Difficulty: 500}, Store: db, Keys: new(keyring.Keyring), Now: func() time.Time {
			return f.now
		},
	}
	f.useKeys(oldKey)
	return f
}

func (f *fixture) useKeys(keys string) { require.NoError(f.t, f.Keys.UnmarshalText([]byte(keys))) }

func (f *fixture) solved() string {
	issued, err := f.Issue()
	require.NoError(f.t, err)
	payload := challengetest.Solve(issued)
	require.NotEmpty(f.t, payload)
	return payload
}

func (f *fixture) spend(payload string) fault.Code {
	return fault.CodeOf(f.Require(challenge.WithSolution(f.t.Context(), payload)))
}

func (f *fixture) edited(payload string, edit func(*altcha.Payload)) string {
	var solution altcha.Payload
	text, err := base64.StdEncoding.DecodeString(payload)
	require.NoError(f.t, err)
	require.NoError(f.t, json.Unmarshal(text, &solution))
	edit(&solution)
	text, err = json.MarshalIndent(solution, "", " ")
	require.NoError(f.t, err)
	return base64.StdEncoding.EncodeToString(text)
}

func TestASolutionIsGoodOnce(t *testing.T) {
	f := newFixture(t)
	payload := f.solved()
	var accepted atomic.Int64
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() {
			if f.spend(payload) == "" {
				accepted.Add(1)
			}
		})
	}
	racers.Wait()
	require.EqualValues(t, 1, accepted.Load())
	require.Equal(t, fault.ChallengeRequired, f.spend(f.edited(payload, func(*altcha.Payload) {})),
		"the same, spelled anew")
}

func TestOnlyATrueSolutionIsAccepted(t *testing.T) {
	f := newFixture(t)
	require.Equal(t, fault.ChallengeRequired, fault.CodeOf(f.Require(t.Context())))
	payload := f.solved()
	for _, bad := range []string{
		"", "%", "bnVsbA==", "e30=",
		f.edited(payload, func(p *altcha.Payload) { p.Number++ }),
		f.edited(payload, func(p *altcha.Payload) { p.Algorithm = "MD5" }),
		f.edited(payload, func(p *altcha.Payload) { p.Signature = p.Challenge }),
		f.edited(payload, func(p *altcha.Payload) { p.Salt = strings.Replace(p.Salt, "expires=", "expires=9", 1) }),
		f.edited(payload, func(p *altcha.Payload) { p.Salt = strings.TrimSuffix(p.Salt, "&") }),
		f.edited(payload, func(p *altcha.Payload) {
			p.Salt, p.Number = p.Salt+strconv.FormatInt(p.Number/10, 10), p.Number%10
		}),
	} {
		require.Equal(t, fault.ChallengeRequired, f.spend(bad), bad)
	}
	f.useKeys(newKey)
	require.Equal(t, fault.ChallengeRequired, f.spend(payload))
	f.useKeys(newKey + "," + oldKey)
	require.Empty(t, f.spend(payload))
}

func TestASolutionExpiresAndIsThenForgotten(t *testing.T) {
	f := newFixture(t)
	early, late := f.solved(), f.solved()
	f.now = f.now.Add(10*time.Minute - time.Second)
	require.Empty(t, f.spend(early))
	require.NoError(t, f.Purge(t.Context()))
	require.Equal(t, fault.ChallengeRequired, f.spend(early))
	f.now = f.now.Add(time.Second)
	require.Equal(t, fault.ChallengeRequired, f.spend(late))

	f.now = f.now.Add(time.Hour)
	require.NoError(t, f.Purge(t.Context()))
	var kept int
	require.NoError(t, f.Store.Unscoped.QueryRow(t.Context(), `SELECT count(*) FROM spent_challenges`).Scan(&kept))
	require.Zero(t, kept)
	require.Equal(t, fault.ChallengeRequired, f.spend(early))
}

func TestDifficultyZeroAsksForNothing(t *testing.T) {
	f := newFixture(t)
	f.Difficulty = 0
	require.NoError(t, f.Require(t.Context()))
	require.Empty(t, f.spend(f.solved()))
	require.ErrorContains(t, challenge.Settings{Difficulty: -1}.Check(), "WAYPOST_CHALLENGE_DIFFICULTY")
}
