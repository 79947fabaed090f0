// Package settings owns how WAYPOST_* variables become a checked struct. Each program declares its
// own, with `env:"NAME"` and `envDefault:"..."` tags; docs/settings.md describes them all.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/caarlos0/env/v11"
)

// Prefix begins every setting's name.
const Prefix = "WAYPOST_"

// Environment returns the process's variables.
func Environment() map[string]string { return env.ToMap(os.Environ()) }

// Load fills a T from the variables and the files that they name, then calls its Check method if it has one.
// In production, what its NeededInProduction method lists must be set.
// Each line of the error names a variable at fault, and none holds a secret.
func Load[T any](given map[string]string) (T, error) {
	variables, names := map[string]string{}, Names[T]()
	maps.Copy(variables, given)
	problems := []error{ReadFiles(variables, names...)}
	remember(variables, names)
	for _, name := range names {
		problems = append(problems, checkStoreURL(name, variables[name]))
	}
	production, err := InProduction(variables)
	problems = append(problems, err)

	loaded, err := env.ParseAsWithOptions[T](env.Options{Prefix: Prefix, Environment: variables})
	if all, ok := errors.AsType[env.AggregateError](err); ok {
		for _, problem := range all.Errors {
			problems = append(problems, explainAbsence(problem))
		}
		problems = append(problems, unparsable[T](variables, names)...)
	} else {
		problems = append(problems, err)
	}
	if production {
		problems = append(problems, productionFaults(&loaded, variables, names)...)
	}
	if checked, ok := any(&loaded).(interface{ Check() error }); ok && (err == nil || production) {
		problems = append(problems, checked.Check())
	}
	return loaded, report(errors.Join(problems...))
}

var variableName = regexp.MustCompile(Prefix + `\w+`)

// report keeps the first fault of each variable, since the later ones follow from it.
func report(problems error) error {
	if problems == nil {
		return nil
	}
	var lines []string
	named := map[string]bool{}
	for line := range strings.SplitSeq(Redact(problems.Error()), "\n") {
		name := strings.TrimSuffix(variableName.FindString(line), fileSuffix)
		if name == "" || !named[name] {
			named[name], lines = true, append(lines, line)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}

// Names lists the variables that a T reads.
func Names[T any]() []string {
	params, _ := env.GetFieldParamsWithOptions(new(T), env.Options{Prefix: Prefix})
	names := make([]string, len(params))
	for i, param := range params {
		names[i] = param.Key
	}
	return slices.Concat(names, []string{Production})
}

// explainAbsence leaves a value that does not parse to unparsable.
func explainAbsence(problem error) error {
	if unset, ok := errors.AsType[env.VarIsNotSetError](problem); ok {
		return fmt.Errorf("%s is not set", unset.Key)
	}
	if empty, ok := errors.AsType[env.EmptyVarError](problem); ok {
		return fmt.Errorf("%s is not set", empty.Key)
	}
	if errors.As(problem, new(env.ParseError)) {
		return nil
	}
	return problem
}

// unparsable tries each variable alone, since the library names only the field, and two may share a name.
func unparsable[T any](variables map[string]string, names []string) (problems []error) {
	for _, name := range names {
		if variables[name] == "" {
			continue
		}
		_, err := env.ParseAsWithOptions[T](env.Options{
			Prefix: Prefix, Environment: map[string]string{name: variables[name]},
		})
		all, _ := errors.AsType[env.AggregateError](err)
		bad, failed := errors.AsType[env.ParseError](errors.Join(all.Errors...))
		if number, ok := errors.AsType[*strconv.NumError](bad.Err); ok && number.Func != "ParseFloat" {
			problems = append(problems,
				fmt.Errorf("%s: %q is not a whole number in range; money is in minor units, so 0.05 is 5", name,
					number.Num))
		} else if failed {
			problems = append(problems, fmt.Errorf("%s: %w", name, bad.Err))
		}
	}
	return problems
}

// Switch is a setting that is "on" or "off".
type Switch bool

// UnmarshalText also takes true, false, 1 and 0.
func (s *Switch) UnmarshalText(text []byte) error {
	switch strings.ToLower(string(text)) {
	case "on", "true", "1":
		*s = true
	case "off", "false", "0":
		*s = false
	default:
		return fmt.Errorf("%q is neither on nor off", text)
	}
	return nil
}
