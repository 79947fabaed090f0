package settings

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type sample struct {
	Key      string `env:"SECRET_KEY"`
	Database string `env:"DATABASE_URL"`
	Logo     string `env:"LOGO_FILE"`
	App      Origin `env:"API_URL"`
}

func fileWith(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "value")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestASettingComesFromAFile(t *testing.T) {
	loaded, err := Load[sample](map[string]string{
		"WAYPOST_SECRET_KEY_FILE": fileWith(t, " two words\r\n"),
		"WAYPOST_API_URL_FILE":    fileWith(t, "https://app.example\n"),
		"WAYPOST_LOGO_FILE":       "logo.svg",
		"WAYPOST_ANOTHERS_FILE":   "absent",
	})
	require.NoError(t, err)
	require.Equal(t, sample{
		Key: " two words", Logo: "logo.svg", App: Origin{Scheme: "https", Hostname: "app.example"},
	}, loaded)
}

func TestFaultsOfFilesAreNamedWithoutTheirPaths(t *testing.T) {
	_, err := Load[sample](map[string]string{
		"WAYPOST_SECRET_KEY": "a", "WAYPOST_SECRET_KEY_FILE": fileWith(t, "b"),
		"WAYPOST_DATABASE_URL_FILE": "a-secret-in-the-wrong-variable",
		"WAYPOST_API_URL_FILE":      fileWith(t, strings.Repeat("a", maxFileBytes+1)),
	})
	require.EqualError(t, err, `WAYPOST_SECRET_KEY and WAYPOST_SECRET_KEY_FILE are both set: keep one
WAYPOST_DATABASE_URL_FILE: the file cannot be read: no such file or directory
WAYPOST_API_URL_FILE: the file cannot be read: it is over 64 KiB`)
}

func TestAnAdoptedFileIsNotReadAgain(t *testing.T) {
	t.Setenv("WAYPOST_SECRET_KEY", "")
	t.Setenv("WAYPOST_SECRET_KEY_FILE", fileWith(t, "key\n"))
	require.NoError(t, AdoptFiles("WAYPOST_SECRET_KEY", "WAYPOST_SECRET_KEY"))
	require.Equal(t, "key", os.Getenv("WAYPOST_SECRET_KEY"))
	_, err := Load[sample](Environment())
	require.NoError(t, err)
}

func TestTheLogMasksSecrets(t *testing.T) {
	_, err := Load[sample](map[string]string{
		"WAYPOST_SECRET_KEY":   `first-Zq7"-of-the-ring, second-Zq7-of-the-ring`,
		"WAYPOST_DATABASE_URL": "postgres://app:long%2FZq7-and-encoded@db/app",
	})
	require.NoError(t, err)
	var text, json strings.Builder
	log := slog.New(slog.NewMultiHandler(slog.NewTextHandler(redacting{&text}, nil),
		slog.NewJSONHandler(redacting{&json}, nil)))
	log.Info(`first-Zq7"-of-the-ring`, "a", "second-Zq7-of-the-ring", "b", "long/Zq7-and-encoded", "c",
		"amqp://user:Zq7@queue")
	for _, written := range []string{text.String(), json.String()} {
		require.NotContains(t, written, "Zq7")
		require.Contains(t, written, "amqp://user:xxxxx@queue")
	}
}

func TestSoundStoreURLsPass(t *testing.T) {
	for _, address := range []string{
		"postgres://app:a%2Fb@[::1]:5432,db:5433/app?sslmode=require", "postgres://db/app?user=me@corp",
		"postgres:///app?host=/run/postgresql",
		"host=db password=a/b", "redis://:p@ss@cache", "unix:///run/redis.sock",
		"redis+sentinel://u:p@a:26379,b:26379/main",
	} {
		require.NoError(t, checkStoreURL("WAYPOST_DATABASE_URL", address), address)
	}
}

func TestBothPasswordsOfASentinelURLCount(t *testing.T) {
	const address = "redis+sentinel://app:weak@a:26379?master_name=main&sentinel_password=4f9c27d1b8e3a605"
	require.ElementsMatch(t, []string{"weak", "4f9c27d1b8e3a605"}, passwordsOf(address))
	require.Contains(t, unfit("REDIS_URL", address), "shorter than 16")
}

func TestTheRightOneOfTwoNamesakesIsBlamed(t *testing.T) {
	type namesakes struct {
		Inner struct {
			Limit int `env:"INNER_LIMIT"`
		}
		Limit int `env:"LIMIT"`
	}
	_, err := Load[namesakes](map[string]string{"WAYPOST_INNER_LIMIT": "1", "WAYPOST_LIMIT": "many"})
	require.ErrorContains(t, err, "WAYPOST_LIMIT:")
	require.NotContains(t, err.Error(), "INNER")
}
