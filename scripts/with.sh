#!/usr/bin/env bash
# Runs a command with tools on its PATH, after installing those that are missing:
# `scripts/with.sh nginx wrk -- go run ./bench`.
set -euo pipefail

while (($# > 0)) && [[ $1 != -- ]]; do
	program=$("$(dirname "${BASH_SOURCE[0]}")/install.sh" --path "$1")
	# A folder that is put first hides other programs, so only one that has to be is.
	[[ $(command -v "${program##*/}") == "$program" ]] || PATH=${program%/*}:$PATH
	shift
done
if (($# < 2)); then
	echo "Usage: scripts/with.sh TOOL... -- COMMAND [ARGUMENT...]" >&2
	exit 2
fi
exec "${@:2}"
