#!/usr/bin/env bash
# Builds .tools/chdb/chdb, which stands in for a ClickHouse server. The engine is chDB, from its makers' npm package.
set -euo pipefail

version=26.5.3
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
dir=$root/.tools/chdb

case $(uname -sm) in
'Linux x86_64') package=linux-x64-gnu ;;
'Linux aarch64') package=linux-arm64-gnu ;;
'Darwin arm64') package=darwin-arm64 ;;
'Darwin x86_64') package=darwin-x64 ;;
*)
	echo 'chDB has no build for this machine. Set WAYPOST_TEST_CLICKHOUSE_URL to a server.' >&2
	exit 1
	;;
esac

if [[ ! -f $dir/$version ]]; then
	echo "Downloading chDB $version, 560 MB once unpacked." >&2
	rm -rf "$dir" && mkdir -p "$dir" && cd "$dir"
	archive=$("$root/scripts/with.sh" node -- npm pack --silent "@chdb/lib-$package@$version")
	tar -xzf "$archive" --strip-components=1 package/libchdb.so
	rm "$archive" && touch "$version"
fi
CGO_ENABLED=0 go build -C "$root/scripts/chdb" -o "$dir/chdb" .
