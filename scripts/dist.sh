#!/usr/bin/env bash
# Builds a release archive for each target, and their checksums: `scripts/dist.sh dist 1.2.3 linux/amd64`.
# `make dist` calls it, after building the web app that the programs embed.
set -euo pipefail

if (($# < 3)) || [[ ! $2 =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]]; then
	echo 'Usage: scripts/dist.sh FOLDER VERSION OS/ARCH..., where VERSION has only letters, digits and . + -' >&2
	exit 2
fi
mkdir -p "$1"
out=$(cd "$1" && pwd) version=$2
cd "$(dirname "${BASH_SOURCE[0]}")/.."
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# Root unpacks an archive with the owners that it records.
owner=(--uid 0 --gid 0)
[[ $(tar --version) != *GNU* ]] || owner=(--owner 0 --group 0)
checksum=(shasum -a 256)
! command -v sha256sum >/dev/null || checksum=(sha256sum)

archives=()
for target in "${@:3}"; do
	name=waypost_${version}_${target/\//_}
	mkdir -p "$stage/$name/scripts"
	CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath \
		-ldflags="-s -w -X waypost/internal/core/admin.release=$version" -o "$stage/$name/bin/" ./cmd/waypost ./cmd/waypost-redirect
	echo "$version" >"$stage/$name/VERSION"
	for file in README.md SECURITY.md LICEN[CS]E* docs deploy; do
		# A Compose set-up that was tried in this checkout keeps its secrets under deploy/.
		[[ ! -e $file ]] || tar -cf - --exclude deploy/compose/secrets --exclude deploy/compose/.env "$file" | tar -xf - -C "$stage/$name"
	done
	cp scripts/install.sh scripts/tools.sh "$stage/$name/scripts/"
	chmod -R a+rX "$stage/$name"
	COPYFILE_DISABLE=1 tar -czf "$out/$name.tar.gz" "${owner[@]}" -C "$stage" "$name"
	archives+=("$name.tar.gz")
	echo "$out/$name.tar.gz"
done
cd "$out"
"${checksum[@]}" "${archives[@]}" >"waypost_${version}_checksums.txt"
