#!/usr/bin/env bash
# Runs a `waypost` command with this server's settings: `sudo waypost-admin doctor`.
set -euo pipefail

for part in common redirect ship serve; do
	# The files are systemd's, so they are read rather than run.
	while IFS='=' read -r name value || [[ -n $name ]]; do
		[[ $value != \"*\" && $value != \'*\' ]] || value=${value:1:${#value}-2}
		[[ $name != WAYPOST_* && $name != AWS_* ]] || export "$name=$value"
	done <"${ROOT:-}/etc/waypost/$part.env"
done
exec "${ROOT:-}/usr/local/bin/waypost" "$@"
