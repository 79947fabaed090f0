package up

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALogKeepsOneOlderFile(t *testing.T) {
	log := &logFile{path: filepath.Join(t.TempDir(), "logs", "store.log"), limit: 4}
	defer log.close()
	for _, text := range []string{"first", "sec", "ond", "new"} {
		_, err := log.Write([]byte(text))
		require.NoError(t, err)
	}
	for path, want := range map[string]string{log.path + ".1": "second", log.path: "new"} {
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	}
}
