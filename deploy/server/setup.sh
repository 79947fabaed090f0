#!/usr/bin/env bash
# Turns an empty Debian or Ubuntu server into a Waypost installation. See docs/deploying.md.
# Run again with no arguments, it upgrades the programs and leaves the settings alone.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# Any of these can be given in the environment. ROOT goes before every path that is written.
: "${ROOT:=}" "${PROGRAMS:=$here/../../bin}" "${BIND:=}" "${HTTP_PORT:=80}" "${HTTPS_PORT:=443}"
: "${API_PORT:=8080}" "${REDIRECT_PORT:=8081}" "${HANDOVER_PORT:=9093}" "${POSTGRES_PORT:=5432}" "${REDIS_PORT:=6379}"
: "${SERVE_ADMIN_PORT:=9090}" "${REDIRECT_ADMIN_PORT:=9091}" "${SHIP_ADMIN_PORT:=9092}"
: "${ACME_DIRECTORY:=https://acme-v02.api.letsencrypt.org/directory}" "${ACME_ROOTS:=}"
: "${CURRENCY:=GHS}" "${MAIL_FROM:=}" "${BACKUP_URL:=file://$ROOT/var/lib/waypost/backups}"
export ROOT
etc=$ROOT/etc/waypost admin=$ROOT/usr/local/bin/waypost-admin

fail() {
	echo "setup.sh: $*" >&2
	exit 1
}
secret() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }
sql() { (cd / && runuser -u postgres -- psql --no-psqlrc --quiet --port "$POSTGRES_PORT" --set ON_ERROR_STOP=1 --dbname "$1"); }

read_answers() {
	local hostname='^([a-z0-9-]+\.)+[a-z0-9-]+$'
	(($# == 3)) || fail 'usage: setup.sh APP_HOSTNAME SHORT_HOSTNAME OPERATOR_EMAIL'
	APP=$1 SHORT=$2 OPERATOR=$3
	[[ $APP =~ $hostname && $SHORT =~ $hostname && $APP != "$SHORT" ]] ||
		fail 'give two different hostnames in lower case, such as app.example.com and go.example.com'
	[[ $OPERATOR =~ ^[A-Za-z0-9._+-]+@[A-Za-z0-9.-]+$ ]] || fail "$OPERATOR is not an e-mail address"
	# It holds a password, which an argument would show to every user.
	read -rsp 'Mail server (smtp://user:password@host:587): ' SMTP_URL || true
	echo
	[[ $SMTP_URL =~ ^smtps?://[^[:space:]\'\"\\]+$ ]] ||
		fail 'the mail server must look like smtp://user:password@host:587, with the password percent-encoded'
	[[ -n ${SERVICE_NAME:-} ]] || read -rp 'The name that your customers will see [Waypost]: ' SERVICE_NAME || true
	[[ ${SERVICE_NAME:=Waypost} != *[\"\\\$\`]* ]] || fail 'the name cannot hold a double quote, a backslash, a backtick or a dollar sign'
}

install_programs() {
	mkdir -p "$ROOT"/usr/local/bin "$ROOT"/etc/{systemd/system,sysusers.d}
	install -m 755 "$PROGRAMS"/{waypost,waypost-redirect} "$ROOT/usr/local/bin/"
	install -m 755 "$here/waypost-admin.sh" "$admin"
	install -m 644 "$here"/../systemd/*.service "$ROOT/etc/systemd/system/"
	install -m 644 "$here/../systemd/waypost.sysusers" "$ROOT/etc/sysusers.d/waypost.conf"
	systemd-sysusers
	systemctl daemon-reload
}

configure_postgres() {
	sql postgres <<-EOF
		SELECT 'CREATE ROLE ' || name FROM unnest('{waypost,waypost_redirect}'::text[]) name WHERE to_regrole(name) IS NULL \gexec
		ALTER ROLE waypost LOGIN PASSWORD '$database_password';
		ALTER ROLE waypost_redirect LOGIN PASSWORD '$replica_password';
		SELECT 'CREATE DATABASE waypost OWNER waypost ENCODING UTF8 TEMPLATE template0'
		WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'waypost') \gexec
	EOF
}

configure_redis() {
	local ours=$ROOT/etc/redis/waypost.conf main=$ROOT/etc/redis/redis.conf
	install -m 640 /dev/null "$ours"
	chgrp redis "$ours"
	cat >"$ours" <<-EOF
		port $REDIS_PORT
		save ""
		maxmemory-policy noeviction
		user default on >$redis_password ~* &* +@all
		user redirect on >$reader_password $(<"$here/../redis-read-only.acl")
	EOF
	grep -qxF "include $ours" "$main" || echo "include $ours" >>"$main"
}

configure_caddy() {
	local file=$ROOT/etc/caddy/Caddyfile text name
	text=$(<"$here/Caddyfile")
	text=${text//@BIND@/${BIND:+default_bind $BIND}}
	text=${text//@ACME_ROOTS@/${ACME_ROOTS:+trusted_roots $ACME_ROOTS}}
	for name in APP OPERATOR ACME_DIRECTORY HANDOVER_TOKEN {HTTP,HTTPS,API,REDIRECT,HANDOVER}_PORT; do
		text=${text//@$name@/"${!name}"}
	done
	install -m 640 /dev/null "$file"
	chgrp caddy "$file"
	printf '%s\n' "$text" >"$file"
}

# Only root reads these, and systemd gives each program its own.
write_settings() (
	umask 077
	mkdir -p "$etc"
	echo "$OPERATOR" >"$etc/first-operator"
	ingest_token=$(secret) certificate_key=$(secret)
	cat >"$etc/common.env" <<-EOF
		WAYPOST_PRODUCTION=on
		WAYPOST_API_URL=https://$APP
		WAYPOST_TRUSTED_PROXIES=127.0.0.1
		WAYPOST_GEOIP_DB=$ROOT/var/lib/waypost/geoip.mmdb
		WAYPOST_CLICK_DIR=$ROOT/var/lib/waypost-clicks
	EOF
	cat >"$etc/redirect.env" <<-EOF
		WAYPOST_ADMIN_ADDR=127.0.0.1:$REDIRECT_ADMIN_PORT
		WAYPOST_REDIRECT_ADDR=127.0.0.1:$REDIRECT_PORT
		WAYPOST_REDIRECT_HANDOVER_ADDR=127.0.0.1:$HANDOVER_PORT
		WAYPOST_REDIRECT_HANDOVER_TOKEN=$HANDOVER_TOKEN
		WAYPOST_REDIRECT_REDIS_URL=redis://redirect:$reader_password@127.0.0.1:$REDIS_PORT
		WAYPOST_REDIRECT_REPLICA_URL=postgres://waypost_redirect:$replica_password@127.0.0.1:$POSTGRES_PORT/waypost
		WAYPOST_CERTIFICATE_KEY=$certificate_key
		WAYPOST_VISITOR_KEY=$(secret)
		WAYPOST_DRAIN_DELAY=0s
	EOF
	cat >"$etc/ship.env" <<-EOF
		WAYPOST_ADMIN_ADDR=127.0.0.1:$SHIP_ADMIN_PORT
		WAYPOST_INGEST_URL=http://127.0.0.1:$API_PORT
		WAYPOST_INGEST_TOKEN=$ingest_token
	EOF
	cat >"$etc/serve.env" <<-EOF
		WAYPOST_ADMIN_ADDR=127.0.0.1:$SERVE_ADMIN_PORT
		WAYPOST_API_ADDR=127.0.0.1:$API_PORT
		WAYPOST_SHORT_URL=https://$SHORT
		WAYPOST_PROBE_URLS=http://127.0.0.1:$REDIRECT_PORT
		WAYPOST_DATABASE_URL=postgres://waypost:$database_password@127.0.0.1:$POSTGRES_PORT/waypost
		WAYPOST_REDIS_URL=redis://default:$redis_password@127.0.0.1:$REDIS_PORT
		WAYPOST_SECRET_KEY=$(secret)
		WAYPOST_CERTIFICATE_KEY=$certificate_key
		WAYPOST_INGEST_TOKEN=$ingest_token
		WAYPOST_SMTP_URL=$SMTP_URL
		WAYPOST_MAIL_FROM=${MAIL_FROM:-no-reply@$APP}
		WAYPOST_SERVICE_NAME="$SERVICE_NAME"
		WAYPOST_CURRENCY=$CURRENCY
		WAYPOST_ACME_DIRECTORY=$ACME_DIRECTORY
		WAYPOST_ACME_EMAIL=$OPERATOR${ACME_ROOTS:+
		WAYPOST_ACME_ROOTS_FILE=$ACME_ROOTS}
	EOF
)

turn_on_backups() {
	local key name
	key=$(secret)
	printf 'WAYPOST_BACKUP_URL=%s\nWAYPOST_BACKUP_KEY=%s\n' "$BACKUP_URL" "$key" >>"$etc/serve.env"
	for name in AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY; do
		[[ -z ${!name:-} ]] || echo "$name=${!name}" >>"$etc/serve.env"
	done
	printf 'Backups go to %s. They open only with this recovery key, so keep a copy away from this machine:\n\n  %s\n\n' \
		"$BACKUP_URL" "$key"
}

[[ -x $PROGRAMS/waypost && -x $PROGRAMS/waypost-redirect ]] || fail "the programs are not in $PROGRAMS: run make build, or use a release archive"
[[ -n $ROOT ]] || ((EUID == 0)) || fail 'run this as root'

if [[ -e $etc/serve.env ]]; then
	(($# == 0)) || fail "this server is set up already: change its settings in $etc, or run with no arguments to finish or upgrade it"
else
	read_answers "$@"
	apt-get update
	DEBIAN_FRONTEND=noninteractive apt-get install --yes postgresql redis-server caddy
	database_password=$(secret) replica_password=$(secret) redis_password=$(secret) reader_password=$(secret) HANDOVER_TOKEN=$(secret)
	configure_postgres
	configure_redis
	configure_caddy
	systemctl restart redis-server caddy
	write_settings
fi

grep -q '^WAYPOST_BACKUP_URL' "$etc/serve.env" || turn_on_backups
install_programs
"$admin" migrate
sql waypost <<<'GRANT SELECT ON projected_links, projected_tenants, projected_codes, projected_hosts, projected_stops TO waypost_redirect'
systemctl enable waypost-redirect waypost-ship waypost-serve
systemctl restart waypost-redirect waypost-ship waypost-serve
# The note outlives a run that failed half way, so that the next one still makes the operator.
if [[ -e $etc/first-operator ]]; then
	"$admin" operator add "$(<"$etc/first-operator")"
	rm "$etc/first-operator"
	"$admin" geoip update || echo 'Clicks will have no country until this works: sudo waypost-admin geoip update' >&2
	echo "The app is at $(sed -n 's/^WAYPOST_API_URL=//p' "$etc/common.env")."
fi
echo 'Check the installation with: sudo waypost-admin doctor'
