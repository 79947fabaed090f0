package settings

import (
	"log/slog"
	"os"
)

// Logging is embedded in each program's settings.
type Logging struct {
	LogLevel slog.Level `env:"LOG_LEVEL" envDefault:"info"`
	LogJSON  Switch     `env:"LOG_JSON" envDefault:"off"`
}

// Logger returns a logger on standard error that masks secrets, and makes it the default.
func (l Logging) Logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: l.LogLevel}
	logger := slog.New(slog.NewTextHandler(redacting{os.Stderr}, options))
	if l.LogJSON {
		logger = slog.New(slog.NewJSONHandler(redacting{os.Stderr}, options))
	}
	slog.SetDefault(logger)
	return logger
}
