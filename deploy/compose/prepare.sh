#!/usr/bin/env bash
# Writes the secrets and the .env that compose.yaml reads, once.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

fail() {
	echo "prepare.sh: $*" >&2
	exit 1
}
secret() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }

[[ $# == 2 && $1$2 =~ ^[a-z0-9.-]+$ ]] || fail 'usage: prepare.sh APP_HOSTNAME SHORT_HOSTNAME'
[[ ! -e secrets ]] || fail "$PWD/secrets exists, and new secrets would not open the old data"
read -rsp 'Mail server (smtp://user:password@host:587): ' smtp_url || true
echo
[[ $smtp_url =~ ^smtps?:// ]] || fail 'the mail server must look like smtp://user:password@host:587'

printf '%s\n' "API_URL=https://$1" "SHORT_URL=https://$2" "MAIL_FROM=no-reply@$1" >.env
# The folder keeps other users out. Each file must be readable by its container's own user.
mkdir -m 700 secrets
cd secrets
umask 022
postgres=$(secret) clickhouse=$(secret) writer=$(secret) reader=$(secret)
echo "$postgres" >postgres_password
echo "postgres://waypost:$postgres@postgres/waypost" >database_url
echo "$clickhouse" >clickhouse_password
echo "http://waypost:$clickhouse@clickhouse:8123" >clickhouse_url
echo "redis://default:$writer@redis" >redis_url
echo "redis://redirect:$reader@redis" >redirect_redis_url
echo "postgres://waypost_redirect:$(secret)@postgres/waypost" >redirect_replica_url
echo "$smtp_url" >smtp_url
for name in secret_key backup_key ingest_token visitor_key; do secret >"$name"; done
cat >redis_conf <<-EOF
	save ""
	maxmemory-policy noeviction
	user default on >$writer ~* &* +@all
	user redirect on >$reader $(<../../redis-read-only.acl)
EOF
echo "Keep a copy of $PWD/backup_key somewhere else: no backup opens without it."
