#!/usr/bin/env bash
# Makes sure that each named tool is there: `scripts/install.sh postgres redis`.
# A missing one is installed with micromamba (no root needed), else apt, else brew.
# Progress goes to standard error. With --path, standard output is the first tool's program.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/tools.sh
source "$root/scripts/tools.sh"

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }

# run shows a command and runs it. Its output is shown only if it fails.
run() {
	local output
	say "  $*"
	output=$("$@" 2>&1) || {
		tail -n 15 <<<"$output" >&2
		return 1
	}
}

# usable PROGRAM succeeds if the program runs and is new enough.
usable() {
	[[ -f $1 && -x $1 ]] || return 1
	[[ -z $companion || -x $(dirname "$(readlink -f "$1")")/$companion ]] || return 1
	[[ -n $version_pattern ]] || return 0
	[[ $("$1" --version 2>&1) =~ $version_pattern ]] && ((BASH_REMATCH[1] >= min_version))
}

# locate prints the described tool's program.
locate() {
	local dirs dir program
	IFS=: read -ra dirs <<<"$PATH"
	for program in "${programs[@]}"; do
		for dir in "${dirs[@]}" "$prefix/bin" ${places[@]+"${places[@]}"} "${system_places[@]}"; do
			if [[ $dir == /* ]] && usable "$dir/$program"; then
				printf '%s\n' "$dir/$program"
				return 0
			fi
		done
	done
	return 1
}

with_micromamba() {
	local micromamba=${MAMBA_EXE:-micromamba}
	[[ -n $conda ]] && have "$micromamba" || return 1
	# Root's Postgres runs under another account, which must be able to read it.
	(
		umask 022
		mkdir -p "$(dirname "$prefix")" &&
			run "$micromamba" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$conda"
	)
}

with_apt() {
	[[ -n $apt ]] && have apt-get || return 1
	local as_root=(env DEBIAN_FRONTEND=noninteractive)
	if ((EUID != 0)); then
		have sudo || return 1
		as_root=(sudo "${as_root[@]}")
		[[ -t 0 ]] || as_root=(sudo -n "${as_root[@]:1}") # Nobody is there to type a password.
	fi
	run "${as_root[@]}" apt-get update || say "  Going on with the package lists that apt has."
	run "${as_root[@]}" apt-get install --yes --no-install-recommends "$apt"
}

with_unpacking() {
	local package
	have apt-get || return 1
	for package in ${unpack[@]+"${unpack[@]}"}; do
		mkdir -p "$prefix" && (cd "$prefix" && run apt-get download "$package" && run dpkg-deb --extract ./*.deb . && rm ./*.deb) && return 0
	done
	return 1
}

with_brew() { [[ -n $brew ]] && ((EUID != 0)) && have brew && run brew install "$brew"; }

with_go() { [[ -n $go ]] && have go && run env GOBIN="$prefix/bin" go install "$go"; }

explain() {
	say "Could not install $title. Install it in one of these ways, then try again:"
	[[ -z $apt ]] || say "  sudo apt-get install $apt"
	[[ -z ${unpack[*]-} ]] || say "  sudo apt-get update, so that it can be unpacked from a package"
	[[ -z $brew ]] || say "  brew install $brew"
	[[ -z $conda ]] || say "  micromamba create --prefix '$prefix' --channel conda-forge '$conda'"
	[[ -z $go ]] || say "  GOBIN='$prefix/bin' go install $go"
}

ensure() {
	local way
	describe "$1" || {
		say "There is no tool named '$1'. scripts/tools.sh lists them."
		return 2
	}
	locate && return 0
	say "Found no $title; installing it."
	for way in with_micromamba with_apt with_unpacking with_brew with_go; do
		"$way" || continue
		locate && return 0
		say "  That did not provide $title."
	done
	explain
	return 1
}

if (($# == 0)) || [[ $1 == --path && $# != 2 ]]; then
	say "Usage: scripts/install.sh TOOL...  or  scripts/install.sh --path TOOL"
	exit 2
elif [[ $1 == --path ]]; then
	ensure "$2"
else
	for tool in "$@"; do ensure "$tool" >/dev/null; done
fi
