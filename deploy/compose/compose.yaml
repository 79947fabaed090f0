# Waypost on one machine, behind your own HTTPS proxy. Run prepare.sh first; see docs/deploying.md.
name: waypost

x-program: &program
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-waypost: &waypost
  <<: *program
  build: { context: ../.., dockerfile: deploy/Dockerfile, target: waypost }

x-both-planes: &both-planes
  WAYPOST_PRODUCTION: "on"
  WAYPOST_API_URL: ${API_URL:?run prepare.sh first}
  WAYPOST_GEOIP_DB: /var/lib/waypost/geoip/geoip.mmdb
  # The published ports are on loopback, so whatever arrives from a private address is your proxy.
  WAYPOST_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: waypost
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password
    secrets: [postgres_password]
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [management, redirect]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, waypost]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, /run/secrets/redis_conf]
    secrets: [redis_conf]
    networks: [redirect]

  migrate:
    <<: *waypost
    restart: "no"
    command: [migrate]
    environment:
      WAYPOST_DATABASE_URL_FILE: /run/secrets/database_url
      WAYPOST_REDIRECT_REPLICA_URL_FILE: /run/secrets/redirect_replica_url
    secrets: [database_url, redirect_replica_url]
    networks: [management]
    depends_on:
      postgres: { condition: service_healthy }

  serve:
    <<: *waypost
    command: [serve]
    environment:
      <<: *both-planes
      WAYPOST_SHORT_URL: ${SHORT_URL:?run prepare.sh first}
      WAYPOST_MAIL_FROM: ${MAIL_FROM:?run prepare.sh first}
      WAYPOST_PROBE_URLS: http://redirect:8081
      WAYPOST_DATABASE_URL_FILE: /run/secrets/database_url
      WAYPOST_REDIS_URL_FILE: /run/secrets/redis_url
      WAYPOST_SECRET_KEY_FILE: /run/secrets/secret_key
      WAYPOST_INGEST_TOKEN_FILE: /run/secrets/ingest_token
      WAYPOST_SMTP_URL_FILE: /run/secrets/smtp_url
      # To outlive this machine, set BACKUP_URL in .env to an s3:// URL, with the two keys below.
      WAYPOST_BACKUP_URL: ${BACKUP_URL:-file:///var/lib/waypost/backups}
      WAYPOST_BACKUP_KEY_FILE: /run/secrets/backup_key
      AWS_ACCESS_KEY_ID: ${BACKUP_ACCESS_KEY_ID:-}
      AWS_SECRET_ACCESS_KEY: ${BACKUP_SECRET_ACCESS_KEY:-}
    secrets: [database_url, redis_url, secret_key, ingest_token, smtp_url, backup_key]
    volumes: ["geoip:/var/lib/waypost/geoip", "backups:/var/lib/waypost/backups"]
    networks: [management, redirect]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      migrate: { condition: service_completed_successfully }
      redis: { condition: service_started }

  # Services stop in the reverse of this order: the node, its shipper, and then the API.
  ship:
    <<: *waypost
    command: [ship]
    environment:
      WAYPOST_PRODUCTION: "on"
      WAYPOST_CLICK_DIR: /var/lib/waypost/clicks
      WAYPOST_INGEST_URL: http://serve:8080
      WAYPOST_INGEST_TOKEN_FILE: /run/secrets/ingest_token
    secrets: [ingest_token]
    volumes: ["clicks:/var/lib/waypost/clicks"]
    networks: [redirect]
    stop_grace_period: 40s
    depends_on: [serve]

  redirect:
    <<: *program
    build: { context: ../.., dockerfile: deploy/Dockerfile, target: waypost-redirect }
    environment:
      <<: *both-planes
      WAYPOST_CLICK_DIR: /var/lib/waypost/clicks
      WAYPOST_REDIRECT_REDIS_URL_FILE: /run/secrets/redirect_redis_url
      WAYPOST_VISITOR_KEY_FILE: /run/secrets/visitor_key
      WAYPOST_REDIRECT_REPLICA_URL_FILE: /run/secrets/redirect_replica_url
    secrets: [redirect_redis_url, redirect_replica_url, visitor_key]
    volumes: ["clicks:/var/lib/waypost/clicks", "geoip:/var/lib/waypost/geoip:ro"]
    networks: [redirect]
    ports: ["127.0.0.1:8081:8081"]
    depends_on: [redis, ship]

networks:
  management:
  redirect:

volumes:
  postgres:
  clicks:
  geoip:
  backups:

secrets:
  postgres_password: { file: secrets/postgres_password }
  redis_conf: { file: secrets/redis_conf }
  database_url: { file: secrets/database_url }
  redis_url: { file: secrets/redis_url }
  secret_key: { file: secrets/secret_key }
  backup_key: { file: secrets/backup_key }
  smtp_url: { file: secrets/smtp_url }
  ingest_token: { file: secrets/ingest_token }
  redirect_redis_url: { file: secrets/redirect_redis_url }
  redirect_replica_url: { file: secrets/redirect_replica_url }
  visitor_key: { file: secrets/visitor_key }
