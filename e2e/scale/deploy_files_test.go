//go:build scale

package scale

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/cmd/waypost/server"
	"waypost/e2e/harness"
	"waypost/internal/clicks/shipper"
	"waypost/internal/core/settings"
	"waypost/internal/local/localstack"
	"waypost/redirect"
)

const deployDir = "../../deploy"

func outputOf(t *testing.T, dir, input, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

// requireAccepted has a program load its settings as it would in production.
func requireAccepted[T any](t *testing.T, variables map[string]string) {
	t.Helper()
	require.Equal(t, "on", variables[settings.Production])
	_, err := settings.Load[T](variables)
	require.NoError(t, err)
}

func TestTheDeployedRedisUserIsTheOneThatTheTestsUse(t *testing.T) {
	acl, err := os.ReadFile(deployDir + "/redis-read-only.acl")
	require.NoError(t, err)
	require.Equal(t, localstack.ReadOnlyACL+"\n", string(acl))
}

func TestTheComposeFileIsValidAndFitForProduction(t *testing.T) {
	t.Parallel()
	copied := filepath.Join(t.TempDir(), "deploy")
	require.NoError(t, os.CopyFS(copied, os.DirFS(deployDir)))
	dir := filepath.Join(copied, "compose")
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "secrets")))
	outputOf(t, dir, "smtp://127.0.0.1\n", "./prepare.sh", recipeApp, recipeShort)
	var file struct {
		Services map[string]struct {
			Environment map[string]string
			Secrets     []struct{ Source string }
		}
	}
	require.NoError(t,
		json.Unmarshal([]byte(outputOf(t, dir, "", "docker-compose", "-f", "compose.yaml", "-f", "clickhouse.yaml",
			"config", "--format", "json")), &file))
	outputOf(t, dir, "", "docker-compose", "config")
	variablesOf := func(name string) map[string]string {
		service := file.Services[name]
		for _, secret := range service.Secrets {
			for variable, value := range service.Environment {
				if value == "/run/secrets/"+secret.Source {
					service.Environment[variable] = filepath.Join(dir, "secrets", secret.Source)
				}
			}
		}
		return service.Environment
	}
	requireAccepted[server.Settings](t, variablesOf("serve"))
	require.Contains(t, variablesOf("serve"), "WAYPOST_CLICKHOUSE_URL_FILE")
	requireAccepted[shipper.Settings](t, variablesOf("ship"))
	requireAccepted[redirect.Settings](t, variablesOf("redirect"))
	require.Equal(t, []struct{ Source string }{{"redirect_redis_url"}, {"redirect_replica_url"}, {"visitor_key"}},
		file.Services["redirect"].Secrets)
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("systemd is for Linux")
	}
	t.Parallel()
	programs, err := harness.BinDir()
	require.NoError(t, err)
	dir, units := t.TempDir(), []string{
		"./waypost-serve.service", "./waypost-redirect.service", "./waypost-ship.service",
	}
	for _, unit := range units {
		text, err := os.ReadFile(filepath.Join(deployDir, "systemd", unit))
		require.NoError(t, err)
		// The validator looks for each program.
		require.NoError(t, os.WriteFile(filepath.Join(dir, unit),
			[]byte(strings.ReplaceAll(string(text), "/usr/local/bin", programs)), 0o644))
	}
	// It only warns of a line that it ignores.
	require.NotContains(t, outputOf(t, dir, "", "systemd-analyze", append([]string{"verify"}, units...)...), "waypost")
}
