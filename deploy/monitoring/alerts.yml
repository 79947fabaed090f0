# Each alert has an entry in docs/runbook.md, and a case in alerts_test.yml.
groups:
  - name: waypost-redirects
    rules:
      - alert: WaypostProcessDown
        expr: up{job=~".*waypost.*"} == 0
        for: 2m
        labels: {severity: page, promise: P2}
        annotations:
          summary: A process does not answer
          runbook: docs/runbook.md#waypostprocessdown
      - alert: WaypostRedirectsUnavailable
        expr: |
          sum by (instance) (rate(waypost_redirect_requests_total{state="unavailable"}[5m]))
            / sum by (instance) (rate(waypost_redirect_requests_total[5m])) > 0.01
        for: 2m
        labels: {severity: page, promise: P2}
        annotations:
          summary: Over 1% of a node's visitors get 503
          runbook: docs/runbook.md#waypostredirectsunavailable
      - alert: WaypostNodeCutOff
        expr: waypost_redirect_breaker_open{tier="redis"} == 1
        for: 1m
        labels: {severity: page, promise: P2}
        annotations:
          summary: A node cannot read Redis
          runbook: docs/runbook.md#waypostnodecutoff
      - alert: WaypostRedisUnreachable
        expr: waypost_redis_reachable == 0
        for: 1m
        labels: {severity: page, promise: P2}
        annotations:
          summary: The API cannot write to Redis
          runbook: docs/runbook.md#waypostredisunreachable
      - alert: WaypostRedisEvictsKeys
        expr: waypost_redis_evicts_keys == 1
        for: 1m
        labels: {severity: page, promise: P2}
        annotations:
          summary: Redis may drop live links
          runbook: docs/runbook.md#waypostredisevictskeys
      - alert: WaypostProjectionIncomplete
        expr: waypost_projection_incomplete_partitions > 0
        for: 30m
        labels: {severity: ticket, promise: P2}
        annotations:
          summary: Redis has lacked some links for half an hour
          runbook: docs/runbook.md#waypostprojectionincomplete
      - alert: WaypostKeeperFailing
        expr: sum by (duty) (rate(waypost_keeper_failures_total[3m])) > 0
        for: 10m
        labels: {severity: ticket, promise: P2}
        annotations:
          summary: Redis is not being kept equal to Postgres
          runbook: docs/runbook.md#waypostkeeperfailing
      - alert: WaypostCertificateOverdue
        expr: max(waypost_certificates_overdue{source="managed",within_days="30"}) > 0
        for: 15m
        labels: {severity: ticket, promise: P2}
        annotations:
          summary: A certificate has not been renewed
          runbook: docs/runbook.md#waypostcertificateoverdue
      - alert: WaypostCertificateExpiring
        expr: max(waypost_certificates_overdue{source="managed",within_days="7"}) > 0
        for: 15m
        labels: {severity: page, promise: P2}
        annotations:
          summary: An overdue certificate has under a week left
          runbook: docs/runbook.md#waypostcertificateexpiring

  - name: waypost-codes
    rules:
      - alert: WaypostCodesRunningOut
        expr: sum(increase(waypost_code_collisions_total[30m])) > 20
        for: 30m
        labels: {severity: ticket, promise: P3}
        annotations:
          summary: Generated codes often collide
          runbook: docs/runbook.md#waypostcodesrunningout

  - name: waypost-changes
    rules:
      - alert: WaypostStopUndelivered
        expr: waypost_undelivered_stop_age_seconds > 1
        labels: {severity: page, promise: P4}
        annotations:
          summary: A stopped link may still redirect
          runbook: docs/runbook.md#waypoststopundelivered
      - alert: WaypostNodeHearsNoStops
        expr: waypost_redirect_deny_set_age_seconds > 10
        for: 1m
        labels: {severity: page, promise: P4}
        annotations:
          summary: A node has heard no stop or heartbeat lately
          runbook: docs/runbook.md#waypostnodehearsnostops
      - alert: WaypostNodeBehind
        expr: waypost_redirect_feed_lag_seconds > 5
        for: 2m
        labels: {severity: page, promise: P4}
        annotations:
          summary: A node is not keeping up with changes
          runbook: docs/runbook.md#waypostnodebehind
      - alert: WaypostBoundMissed
        expr: sum by (address, step) (increase(waypost_probe_misses_total[10m])) > 1.5
        labels: {severity: page, promise: P4}
        annotations:
          summary: Probed changes missed their bound twice in ten minutes
          runbook: docs/runbook.md#waypostboundmissed
      - alert: WaypostCDNMisconfigured
        expr: sum(increase(waypost_cdn_faults_total[5m])) > 0
        labels: {severity: page, promise: P4}
        annotations:
          summary: The CDN is set up wrongly
          runbook: docs/runbook.md#waypostcdnmisconfigured
      - alert: WaypostCDNPurgeFailed
        expr: sum(increase(waypost_cdn_purges_total{outcome="failed"}[10m])) > 0
        labels: {severity: ticket, promise: P4}
        annotations:
          summary: Stopped links could not be purged from the CDN
          runbook: docs/runbook.md#waypostcdnpurgefailed
      - alert: WaypostNodeLacksReplica
        expr: waypost_redirect_replica_poll_age_seconds > 60
        for: 5m
        labels: {severity: ticket, promise: P4}
        annotations:
          summary: A node cannot read Postgres
          runbook: docs/runbook.md#waypostnodelacksreplica
      - alert: WaypostProbesStopped
        expr: count(waypost_probe_seconds) unless on () (sum(rate(waypost_job_attempts_total{kind="probe_bounds",outcome="ok"}[10m])) > 0)
        for: 5m
        labels: {severity: ticket, promise: P4}
        annotations:
          summary: The bounds are no longer being probed
          runbook: docs/runbook.md#waypostprobesstopped

  - name: waypost-clicks
    rules:
      - alert: WaypostClicksDropped
        expr: increase(waypost_clicklog_dropped_total[10m]) > 0
        labels: {severity: page, promise: P5}
        annotations:
          summary: A node is losing clicks
          runbook: docs/runbook.md#waypostclicksdropped
      - alert: WaypostClickDiskFailing
        expr: increase(waypost_clicklog_sync_errors_total[10m]) > 0
        labels: {severity: ticket, promise: P1}
        annotations:
          summary: A node cannot sync its click log
          runbook: docs/runbook.md#waypostclickdiskfailing
      - alert: WaypostClicksWaiting
        expr: |
          min_over_time(waypost_ship_backlog_bytes[15m]) > 16 * 1024 * 1024
            or (rate(waypost_ship_failures_total[3m]) > 0 and waypost_ship_backlog_bytes > 0)
        for: 10m
        labels: {severity: ticket, promise: P5}
        annotations:
          summary: A shipper is not delivering its clicks
          runbook: docs/runbook.md#waypostclickswaiting
      - alert: WaypostClickHouseDown
        expr: waypost_clickhouse_up == 0
        for: 5m
        labels: {severity: page, promise: P5}
        annotations:
          summary: ClickHouse takes no clicks
          runbook: docs/runbook.md#waypostclickhousedown
      - alert: WaypostClicksSkipped
        expr: |
          increase(waypost_clicks_damaged_bytes_total[1h]) > 0
            or increase(waypost_clicks_too_old_total[1h]) > 0
            or increase(waypost_ship_cdn_damaged_lines_total[1h]) > 0
        labels: {severity: ticket, promise: P5}
        annotations:
          summary: Part of a click log could not be counted
          runbook: docs/runbook.md#waypostclicksskipped
      - alert: WaypostClicksDoNotAddUp
        expr: max(waypost_clicks_drift_ratio > 0.005)
        for: 5m
        labels: {severity: ticket, promise: P5}
        annotations:
          summary: A day's clicks are over 0.5% apart
          runbook: docs/runbook.md#waypostclicksdonotaddup

  - name: waypost-money
    rules:
      - alert: WaypostLedgerWrong
        expr: waypost_ledger_discrepancies > 0
        labels: {severity: page, promise: P6}
        annotations:
          summary: A balance does not equal its entries
          runbook: docs/runbook.md#waypostledgerwrong
      - alert: WaypostPaymentNotCredited
        expr: increase(waypost_payment_mismatches_total[1h]) > 0
        labels: {severity: ticket, promise: P6}
        annotations:
          summary: Someone paid, and was not credited
          runbook: docs/runbook.md#waypostpaymentnotcredited

  - name: waypost-backups
    rules:
      - alert: WaypostJournalBehind
        expr: max(waypost_journal_lag_seconds) > 10
        for: 1m
        labels: {severity: page, promise: P9}
        annotations:
          summary: The journal is not being written
          runbook: docs/runbook.md#waypostjournalbehind
      - alert: WaypostRestoredCopy
        expr: max(waypost_restored_copy) == 1
        for: 5m
        labels: {severity: page, promise: P9}
        annotations:
          summary: A restored copy is not yet the live one
          runbook: docs/runbook.md#waypostrestoredcopy
      - alert: WaypostBackupOverdue
        expr: min(waypost_backup_age_seconds) > 26 * 3600
        for: 5m
        labels: {severity: ticket, promise: P9}
        annotations:
          summary: There has been no backup for over 26 hours
          runbook: docs/runbook.md#waypostbackupoverdue

  - name: waypost-service
    rules:
      - alert: WaypostAPIFailing
        expr: |
          sum(rate(waypost_api_requests_total{route!~"/|/ingest/.+",outcome="failed"}[2m]))
            / sum(rate(waypost_api_requests_total{route!~"/|/ingest/.+"}[2m])) > 0.05
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 5% of API requests fail
          runbook: docs/runbook.md#waypostapifailing
      - alert: WaypostAPISlow
        expr: histogram_quantile(0.95, sum by (le) (rate(waypost_api_request_seconds_bucket{route="/graphql"}[5m]))) > 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: One GraphQL request in twenty takes over a second
          runbook: docs/runbook.md#waypostapislow
      - alert: WaypostQueueStalled
        expr: max by (queue) (waypost_queue_oldest_waiting_seconds{queue!~"imports|sweeps"}) > 300
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Jobs have been due for over five minutes
          runbook: docs/runbook.md#waypostqueuestalled
      - alert: WaypostJobsFailing
        expr: |
          sum by (kind) (rate(waypost_job_attempts_total{outcome=~"failed|gave_up"}[15m]))
            / sum by (kind) (rate(waypost_job_attempts_total[15m])) > 0.5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Most attempts at one kind of job fail
          runbook: docs/runbook.md#waypostjobsfailing
      - alert: WaypostJobGivenUp
        expr: |
          sum by (kind) (
            increase(waypost_job_attempts_total{outcome="gave_up"}[1h]) > 0
            or (waypost_job_attempts_total{outcome="gave_up"} unless waypost_job_attempts_total offset 1h)
          )
        labels: {severity: ticket}
        annotations:
          summary: A job failed its last attempt
          runbook: docs/runbook.md#waypostjobgivenup
      - alert: WaypostFeedNotAnswering
        expr: |
          sum by (feed) (rate(waypost_feed_answers_total{result="unknown"}[10m]))
            / sum by (feed) (rate(waypost_feed_answers_total[10m])) > 0.5
        for: 10m
        labels: {severity: page}
        annotations:
          summary: A screening feed is down or capped
          runbook: docs/runbook.md#waypostfeednotanswering
      - alert: WaypostRescreeningBehind
        expr: max(waypost_rescreening_overdue_seconds > 86400)
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Re-screening is over a day behind
          runbook: docs/runbook.md#waypostrescreeningbehind
      - alert: WaypostWebhooksWaiting
        expr: waypost_webhook_endpoints_busy >= 500
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Webhooks are waiting their turn
          runbook: docs/runbook.md#waypostwebhookswaiting
