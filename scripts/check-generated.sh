#!/usr/bin/env bash
# Fails if `make generate` changes anything. It compares files, not commits, so edits that are not
# yet committed do no harm.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

checksums() { find ent graph web/src/api/schema.d.ts clients/go clients/typescript/src -type f -exec cksum {} + | sort -k 3; }

before=$(checksums)
make generate
if ! changes=$(diff <(echo "$before") <(checksums)); then
	echo "Generated code was out of date. It is current now; commit these files:" >&2
	awk '/^[<>]/ { print "  " $4 }' <<<"$changes" | sort -u >&2
	exit 1
fi
