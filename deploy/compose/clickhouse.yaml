# Keeps the clicks in ClickHouse. Use it after compose.yaml; see docs/clickhouse.md.
services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.5
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: waypost
      CLICKHOUSE_PASSWORD_FILE: /run/secrets/clickhouse_password
    secrets: [clickhouse_password]
    volumes: ["clickhouse:/var/lib/clickhouse"]
    networks: [management]
    ulimits: { nofile: 262144 }

  serve:
    environment:
      WAYPOST_CLICKHOUSE_URL_FILE: /run/secrets/clickhouse_url
    secrets: [clickhouse_url]
    depends_on:
      clickhouse: { condition: service_started }

volumes:
  clickhouse:

secrets:
  clickhouse_password: { file: secrets/clickhouse_password }
  clickhouse_url: { file: secrets/clickhouse_url }
