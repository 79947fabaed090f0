#!/bin/sh
# Runs each fuzz target in the given folders, or in all, for FUZZ_TIME. A failing input is kept in the
# package's testdata/fuzz, where it becomes a seed of the ordinary tests.
set -eu
cd "$(dirname "$0")/.."
work=$PWD/.tools/fuzz
mkdir -p "$work"
[ $# -gt 0 ] || set -- internal redirect

failed=0
# shellcheck disable=SC2013 # No path or target has a space.
for found in $(grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' "$@" | sed 's/func //'); do
  folder=$(dirname "${found%:*}")
  target=${found#*:}
  echo "$target in $folder"
  # `go test -fuzz` would instrument every dependency too, which is slow to build and to run.
  CGO_ENABLED=0 go test -c -trimpath -vet=off -gcflags=-d=libfuzzer -o "$work/fuzz.test" "./$folder"
  # By default, shrinking one new input may take a whole minute of the run.
  (cd "$folder" && "$work/fuzz.test" -test.run '^$' -test.fuzz "^$target\$" -test.fuzzcachedir "$work/corpus" \
    -test.fuzztime "${FUZZ_TIME:-20s}" -test.fuzzminimizetime 20x -test.parallel "${FUZZ_WORKERS:-1}") || failed=1
done
exit "$failed"
