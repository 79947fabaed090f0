// Package ent is the generated data-access layer. Only schema/ is written by hand.
package ent

//go:generate go tool ent generate --feature intercept,sql/lock,sql/modifier,sql/upsert ./schema
