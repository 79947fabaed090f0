package update

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// choice is kept beside the database, and says where it came from.
type choice struct {
	Source  string    `json:"source"`
	Release string    `json:"release"`
	Built   time.Time `json:"built"`
}

func choicePath(databasePath string) string { return databasePath + ".source.json" }

func readChoice(databasePath string) (chosen choice, found bool, err error) {
	data, err := os.ReadFile(choicePath(databasePath))
	if errors.Is(err, fs.ErrNotExist) {
		return choice{}, false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &chosen)
	}
	if err != nil {
		return choice{}, false, fmt.Errorf("cannot read %s: %w", choicePath(databasePath), err)
	}
	return chosen, true, nil
}

func writeChoice(databasePath string, chosen choice) error {
	data, err := json.Marshal(chosen)
	if err == nil {
		err = replaceFile(choicePath(databasePath), append(data, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot record the GeoIP database's source: %w", err)
	}
	return nil
}
