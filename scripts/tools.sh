# shellcheck shell=bash disable=SC2034,SC2154
# The tools that scripts/install.sh knows. To add one, add a case to describe.

system_places=(/usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin /home/linuxbrew/.linuxbrew/bin)

# The servers that `waypost up` runs go where internal/localstack looks for them. That is outside the
# clone, because root's Postgres runs under another account, which cannot enter root's home.
servers_dir() {
	if [[ -n ${WAYPOST_TOOLS_DIR:-} ]]; then
		echo "$WAYPOST_TOOLS_DIR"
	elif ((EUID == 0)); then
		echo /opt/waypost/tools
	else
		echo "${XDG_DATA_HOME:-$HOME/.local/share}/waypost/tools"
	fi
}

# describe TOOL sets:
#   title                  its name for people
#   programs               the names of its program, any of which will do
#   companion              another program that must lie beside it
#   places                 where to look, besides PATH, prefix and system_places
#   version_pattern        matches `--version`, and captures the number to compare with min_version
#   prefix                 where micromamba or go installs it
#   unpack                 Debian packages to take it from without installing them, which would start a service
#   conda, apt, brew, go   its package in each, if it has one
describe() {
	title=$1 programs=("$1") companion='' places=() version_pattern='' min_version=0
	prefix=$root/.tools/$1 conda='' apt='' unpack=() brew='' go=''
	case $1 in
	postgres)
		title='Postgres 15 or later' companion=initdb prefix=$(servers_dir)/postgres
		places=(/usr/lib/postgresql/*/bin /usr/pgsql-*/bin {/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin)
		version_pattern='\(PostgreSQL\) ([0-9]+)' min_version=15
		conda='postgresql>=15' apt=postgresql brew=postgresql@17
		;;
	redis)
		title='Redis 7 or later' programs=(redis-server valkey-server) prefix=$(servers_dir)/redis
		version_pattern='v=([0-9]+)' min_version=7
		conda='redis-server>=7' apt=redis-server brew=redis
		;;
	valkey) programs=(valkey-server) conda=valkey-server brew=valkey ;;
	golangci-lint)
		# It cannot read code for a newer Go than built it. Some builds give no version of their own.
		title='golangci-lint 2, built with Go 1.26 or later'
		version_pattern='version [v2(].*built with go1\.([0-9]+)' min_version=26
		conda='golangci-lint=2.12' brew=golangci-lint go=github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
		;;
	node)
		title='Node 20 or later'
		version_pattern='^v([0-9]+)' min_version=20
		conda='nodejs>=22.12' brew=node
		;;
	chromium)
		title=Chromium programs=(chromium-headless-shell chromium chromium-browser google-chrome 'Google Chrome')
		places=('/Applications/Google Chrome.app/Contents/MacOS')
		apt=chromium brew=google-chrome
		if grep -qsx ID=debian /etc/os-release; then apt=chromium-headless-shell; fi
		;;
	mailpit) conda=mailpit brew=mailpit go=github.com/axllent/mailpit@v1.30.1 ;;
	pebble) go=github.com/letsencrypt/pebble/v2/cmd/pebble@v2.10.3 ;;
	shellcheck | curl | openssl) conda=$1 apt=$1 brew=$1 ;;
	caddy) conda=caddy brew=caddy ;;
	helm) conda=kubernetes-helm brew=helm ;;
	docker-compose) conda=docker-compose brew=docker-compose ;;
	systemd-analyze) apt=systemd ;;
	nginx) conda=nginx apt=nginx-light brew=nginx ;;
	pdftoppm) conda=poppler apt=poppler-utils brew=poppler ;;
	pgbouncer) apt=pgbouncer brew=pgbouncer ;;
	promtool) unpack=(promtool prometheus) places=("$prefix/usr/bin") brew=prometheus ;;
	wrk) apt=wrk brew=wrk ;;
	*) return 1 ;;
	esac
}
