# promtool test rules alerts_test.yml
# In each case all is well for twenty minutes, and then is not.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="waypost-redirect",instance="a"}', values: 1x19 0x80}
      - {series: 'up{job="other",instance="b"}', values: 0x99}
    alert_rule_test:
      - {alertname: WaypostProcessDown, eval_time: 21m, exp_alerts: []}
      - alertname: WaypostProcessDown
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: page, promise: P2, instance: a, job: waypost-redirect}
            exp_annotations: {summary: A process does not answer, runbook: docs/runbook.md#waypostprocessdown}

  - interval: 1m
    input_series:
      - {series: 'waypost_redirect_requests_total{instance="a",state="live"}', values: 0+1000x99}
      - {series: 'waypost_redirect_requests_total{instance="a",state="unavailable"}', values: 0+5x19 200+100x80}
    alert_rule_test:
      - {alertname: WaypostRedirectsUnavailable, eval_time: 21m, exp_alerts: []}
      - alertname: WaypostRedirectsUnavailable
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: page, promise: P2, instance: a}
            exp_annotations: {summary: Over 1% of a node's visitors get 503, runbook: docs/runbook.md#waypostredirectsunavailable}

  - interval: 1m
    input_series:
      - {series: 'waypost_redirect_breaker_open{instance="a",tier="redis"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostNodeCutOff, eval_time: 20m, exp_alerts: []}
      - alertname: WaypostNodeCutOff
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: page, promise: P2, instance: a, tier: redis}
            exp_annotations: {summary: A node cannot read Redis, runbook: docs/runbook.md#waypostnodecutoff}

  - interval: 1m
    input_series:
      - {series: 'waypost_redis_reachable{instance="a"}', values: 1x19 0x80}
    alert_rule_test:
      - {alertname: WaypostRedisUnreachable, eval_time: 20m, exp_alerts: []}
      - alertname: WaypostRedisUnreachable
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: page, promise: P2, instance: a}
            exp_annotations: {summary: The API cannot write to Redis, runbook: docs/runbook.md#waypostredisunreachable}

  - interval: 1m
    input_series:
      - {series: 'waypost_redis_evicts_keys{instance="a"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostRedisEvictsKeys, eval_time: 20m, exp_alerts: []}
      - alertname: WaypostRedisEvictsKeys
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: page, promise: P2, instance: a}
            exp_annotations: {summary: Redis may drop live links, runbook: docs/runbook.md#waypostredisevictskeys}

  - interval: 1m
    input_series:
      - {series: 'waypost_projection_incomplete_partitions{instance="a"}', values: 0x19 3x80}
    alert_rule_test:
      - {alertname: WaypostProjectionIncomplete, eval_time: 49m, exp_alerts: []}
      - alertname: WaypostProjectionIncomplete
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P2, instance: a}
            exp_annotations: {summary: Redis has lacked some links for half an hour, runbook: docs/runbook.md#waypostprojectionincomplete}

  - interval: 1m
    input_series:
      - {series: 'waypost_certificates_overdue{source="managed",within_days="30"}', values: 0x19 1x80}
      - {series: 'waypost_certificates_overdue{source="uploaded",within_days="30"}', values: 1x99}
    alert_rule_test:
      - {alertname: WaypostCertificateOverdue, eval_time: 34m, exp_alerts: []}
      - alertname: WaypostCertificateOverdue
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P2}
            exp_annotations: {summary: A certificate has not been renewed, runbook: docs/runbook.md#waypostcertificateoverdue}

  - interval: 1m
    input_series:
      - {series: 'waypost_certificates_overdue{source="managed",within_days="7"}', values: 0x19 1x80}
      - {series: 'waypost_certificates_overdue{source="managed",within_days="14"}', values: 1x99}
    alert_rule_test:
      - {alertname: WaypostCertificateExpiring, eval_time: 34m, exp_alerts: []}
      - alertname: WaypostCertificateExpiring
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: page, promise: P2}
            exp_annotations: {summary: An overdue certificate has under a week left, runbook: docs/runbook.md#waypostcertificateexpiring}

  - interval: 1m
    input_series:
      - {series: 'waypost_code_collisions_total{instance="a"}', values: 0x19 5+5x80}
    alert_rule_test:
      - {alertname: WaypostCodesRunningOut, eval_time: 49m, exp_alerts: []}
      - alertname: WaypostCodesRunningOut
        eval_time: 56m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P3}
            exp_annotations: {summary: Generated codes often collide, runbook: docs/runbook.md#waypostcodesrunningout}

  - interval: 1m
    input_series:
      - {series: 'waypost_undelivered_stop_age_seconds{instance="a"}', values: 0.2x19 30x80}
    alert_rule_test:
      - {alertname: WaypostStopUndelivered, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostStopUndelivered
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: page, promise: P4, instance: a}
            exp_annotations: {summary: A stopped link may still redirect, runbook: docs/runbook.md#waypoststopundelivered}

  - interval: 1m
    input_series:
      - {series: 'waypost_redirect_deny_set_age_seconds{instance="a"}', values: 1x19 60x80}
    alert_rule_test:
      - {alertname: WaypostNodeHearsNoStops, eval_time: 20m, exp_alerts: []}
      - alertname: WaypostNodeHearsNoStops
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: page, promise: P4, instance: a}
            exp_annotations: {summary: A node has heard no stop or heartbeat lately, runbook: docs/runbook.md#waypostnodehearsnostops}

  - interval: 1m
    input_series:
      - {series: 'waypost_redirect_feed_lag_seconds{instance="a",stream="changes"}', values: 0.2x19 20x80}
    alert_rule_test:
      - {alertname: WaypostNodeBehind, eval_time: 21m, exp_alerts: []}
      - alertname: WaypostNodeBehind
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: page, promise: P4, instance: a, stream: changes}
            exp_annotations: {summary: A node is not keeping up with changes, runbook: docs/runbook.md#waypostnodebehind}

  - interval: 1m
    input_series:
      - {series: 'waypost_probe_misses_total{address="http://a",step="stop"}', values: 0x9 1x11 2x2 3x75}
    alert_rule_test:
      - {alertname: WaypostBoundMissed, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostBoundMissed
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page, promise: P4, address: "http://a", step: stop}
            exp_annotations: {summary: Probed changes missed their bound twice in ten minutes, runbook: docs/runbook.md#waypostboundmissed}

  - interval: 1m
    input_series:
      - {series: 'waypost_probe_seconds{address="http://a",step="stop"}', values: 0.01x99}
      - {series: 'waypost_job_attempts_total{kind="probe_bounds",outcome="ok"}', values: 0+1x19 19x80}
    alert_rule_test:
      - {alertname: WaypostProbesStopped, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostProbesStopped
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P4}
            exp_annotations: {summary: The bounds are no longer being probed, runbook: docs/runbook.md#waypostprobesstopped}

  - interval: 1m
    input_series:
      - {series: 'waypost_clicklog_dropped_total{instance="a",reason="disk_error"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostClicksDropped, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostClicksDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: page, promise: P5, instance: a, reason: disk_error}
            exp_annotations: {summary: A node is losing clicks, runbook: docs/runbook.md#waypostclicksdropped}

  - interval: 1m
    input_series:
      - {series: 'waypost_clicklog_sync_errors_total{instance="a"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostClickDiskFailing, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostClickDiskFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P1, instance: a}
            exp_annotations: {summary: A node cannot sync its click log, runbook: docs/runbook.md#waypostclickdiskfailing}

  - interval: 1m
    input_series:
      - {series: 'waypost_ship_backlog_bytes{instance="a"}', values: 100x19 20000000x80}
      - {series: 'waypost_ship_backlog_bytes{instance="b"}', values: 100x99}
      - {series: 'waypost_ship_failures_total{instance="b"}', values: 0x19 10+10x80}
    alert_rule_test:
      - {alertname: WaypostClicksWaiting, eval_time: 29m, exp_alerts: []}
      - alertname: WaypostClicksWaiting
        eval_time: 46m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P5, instance: a}
            exp_annotations: {summary: A shipper is not delivering its clicks, runbook: docs/runbook.md#waypostclickswaiting}
          - exp_labels: {severity: ticket, promise: P5, instance: b}
            exp_annotations: {summary: A shipper is not delivering its clicks, runbook: docs/runbook.md#waypostclickswaiting}

  - interval: 1m
    input_series:
      - {series: 'waypost_clicks_damaged_bytes_total{instance="a"}', values: 0x19 1x80}
      - {series: 'waypost_clicks_too_old_total{instance="b"}', values: 0x19 1x80}
      - {series: 'waypost_ship_cdn_damaged_lines_total{instance="c"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostClicksSkipped, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostClicksSkipped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P5, instance: a}
            exp_annotations: {summary: Part of a click log could not be counted, runbook: docs/runbook.md#waypostclicksskipped}
          - exp_labels: {severity: ticket, promise: P5, instance: b}
            exp_annotations: {summary: Part of a click log could not be counted, runbook: docs/runbook.md#waypostclicksskipped}
          - exp_labels: {severity: ticket, promise: P5, instance: c}
            exp_annotations: {summary: Part of a click log could not be counted, runbook: docs/runbook.md#waypostclicksskipped}

  - interval: 1m
    input_series:
      - {series: 'waypost_clickhouse_up{instance="a"}', values: 1x19 0x80}
    alert_rule_test:
      - {alertname: WaypostClickHouseDown, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostClickHouseDown
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page, promise: P5, instance: a}
            exp_annotations: {summary: ClickHouse takes no clicks, runbook: docs/runbook.md#waypostclickhousedown}

  - interval: 1m
    input_series:
      - {series: 'waypost_clicks_drift_ratio{instance="a"}', values: 0.004x19 0.02x80}
    alert_rule_test:
      - {alertname: WaypostClicksDoNotAddUp, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostClicksDoNotAddUp
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P5}
            exp_annotations: {summary: A day's clicks are over 0.5% apart, runbook: docs/runbook.md#waypostclicksdonotaddup}

  - interval: 1m
    input_series:
      - {series: 'waypost_ledger_discrepancies{instance="a"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostLedgerWrong, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostLedgerWrong
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: page, promise: P6, instance: a}
            exp_annotations: {summary: A balance does not equal its entries, runbook: docs/runbook.md#waypostledgerwrong}

  - interval: 1m
    input_series:
      - {series: 'waypost_payment_mismatches_total{instance="a"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostPaymentNotCredited, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostPaymentNotCredited
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P6, instance: a}
            exp_annotations: {summary: "Someone paid, and was not credited", runbook: docs/runbook.md#waypostpaymentnotcredited}

  - interval: 1m
    input_series:
      - {series: 'waypost_api_requests_total{outcome="ok"}', values: 0+100x99}
      - {series: 'waypost_api_requests_total{outcome="refused"}', values: 0+50x99}
      - {series: 'waypost_api_requests_total{outcome="failed"}', values: 0x19 50+50x80}
      - {series: 'waypost_api_requests_total{route="/ingest/clicks",outcome="ok"}', values: 0+9000x99}
    alert_rule_test:
      - {alertname: WaypostAPIFailing, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostAPIFailing
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: Over 5% of API requests fail, runbook: docs/runbook.md#waypostapifailing}

  - interval: 1m
    input_series:
      - {series: 'waypost_api_request_seconds_bucket{route="/graphql",le="1"}', values: 0+100x19 1950+50x80}
      - {series: 'waypost_api_request_seconds_bucket{route="/graphql",le="2.5"}', values: 0+100x99}
      - {series: 'waypost_api_request_seconds_bucket{route="/graphql",le="+Inf"}', values: 0+100x99}
    alert_rule_test:
      - {alertname: WaypostAPISlow, eval_time: 34m, exp_alerts: []}
      - alertname: WaypostAPISlow
        eval_time: 37m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: One GraphQL request in twenty takes over a second, runbook: docs/runbook.md#waypostapislow}

  - interval: 1m
    input_series:
      - {series: 'waypost_queue_oldest_waiting_seconds{queue="mail"}', values: 1x19 400x80}
      - {series: 'waypost_queue_oldest_waiting_seconds{queue="imports"}', values: 900x99}
    alert_rule_test:
      - {alertname: WaypostQueueStalled, eval_time: 29m, exp_alerts: []}
      - alertname: WaypostQueueStalled
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: ticket, queue: mail}
            exp_annotations: {summary: Jobs have been due for over five minutes, runbook: docs/runbook.md#waypostqueuestalled}

  - interval: 1m
    input_series:
      - {series: 'waypost_job_attempts_total{kind="mail",outcome="ok"}', values: 0+1x99}
      - {series: 'waypost_job_attempts_total{kind="mail",outcome="failed"}', values: 0x19 10+10x80}
    alert_rule_test:
      - {alertname: WaypostJobsFailing, eval_time: 34m, exp_alerts: []}
      - alertname: WaypostJobsFailing
        eval_time: 38m
        exp_alerts:
          - exp_labels: {severity: ticket, kind: mail}
            exp_annotations: {summary: Most attempts at one kind of job fail, runbook: docs/runbook.md#waypostjobsfailing}

  - interval: 1m
    input_series:
      - {series: 'waypost_job_attempts_total{kind="mail",outcome="gave_up"}', values: _x20 1x80}
    alert_rule_test:
      - {alertname: WaypostJobGivenUp, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostJobGivenUp
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, kind: mail}
            exp_annotations: {summary: A job failed its last attempt, runbook: docs/runbook.md#waypostjobgivenup}

  - interval: 1m
    input_series:
      - {series: 'waypost_feed_answers_total{feed="webrisk",result="clean"}', values: 0+1x99}
      - {series: 'waypost_feed_answers_total{feed="webrisk",result="unknown"}', values: 0x19 20+20x80}
    alert_rule_test:
      - {alertname: WaypostFeedNotAnswering, eval_time: 29m, exp_alerts: []}
      - alertname: WaypostFeedNotAnswering
        eval_time: 32m
        exp_alerts:
          - exp_labels: {severity: page, feed: webrisk}
            exp_annotations: {summary: A screening feed is down or capped, runbook: docs/runbook.md#waypostfeednotanswering}

  - interval: 1m
    input_series:
      - {series: 'waypost_rescreening_overdue_seconds{instance="a"}', values: 600x19 90000x80}
    alert_rule_test:
      - {alertname: WaypostRescreeningBehind, eval_time: 49m, exp_alerts: []}
      - alertname: WaypostRescreeningBehind
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations: {summary: Re-screening is over a day behind, runbook: docs/runbook.md#waypostrescreeningbehind}

  - interval: 1m
    input_series:
      - {series: 'waypost_webhook_endpoints_busy{instance="a"}', values: 499x19 500x80}
    alert_rule_test:
      - {alertname: WaypostWebhooksWaiting, eval_time: 29m, exp_alerts: []}
      - alertname: WaypostWebhooksWaiting
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations: {summary: Webhooks are waiting their turn, runbook: docs/runbook.md#waypostwebhookswaiting}

  - interval: 1m
    input_series:
      - {series: 'waypost_keeper_failures_total{instance="a",duty="stops"}', values: 0x19 10+10x80}
    alert_rule_test:
      - {alertname: WaypostKeeperFailing, eval_time: 29m, exp_alerts: []}
      - alertname: WaypostKeeperFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P2, duty: stops}
            exp_annotations: {summary: Redis is not being kept equal to Postgres, runbook: docs/runbook.md#waypostkeeperfailing}

  - interval: 1m
    input_series:
      - {series: 'waypost_journal_lag_seconds{instance="a"}', values: 2x19 60x80}
    alert_rule_test:
      - {alertname: WaypostJournalBehind, eval_time: 20m, exp_alerts: []}
      - alertname: WaypostJournalBehind
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: page, promise: P9}
            exp_annotations: {summary: The journal is not being written, runbook: docs/runbook.md#waypostjournalbehind}

  - interval: 1m
    input_series:
      - {series: 'waypost_restored_copy{instance="a"}', values: 0x19 1x80}
    alert_rule_test:
      - {alertname: WaypostRestoredCopy, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostRestoredCopy
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page, promise: P9}
            exp_annotations: {summary: A restored copy is not yet the live one, runbook: docs/runbook.md#waypostrestoredcopy}

  - interval: 1m
    input_series:
      - {series: 'waypost_backup_age_seconds{instance="a"}', values: 93000x19 94000x80}
    alert_rule_test:
      - {alertname: WaypostBackupOverdue, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostBackupOverdue
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P9}
            exp_annotations: {summary: There has been no backup for over 26 hours, runbook: docs/runbook.md#waypostbackupoverdue}

  - interval: 1m
    input_series:
      - {series: 'waypost_cdn_faults_total{instance="a"}', values: 0x19 1+1x9 10x30}
    alert_rule_test:
      - {alertname: WaypostCDNMisconfigured, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostCDNMisconfigured
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: page, promise: P4}
            exp_annotations: {summary: The CDN is set up wrongly, runbook: docs/runbook.md#waypostcdnmisconfigured}
      - {alertname: WaypostCDNMisconfigured, eval_time: 40m, exp_alerts: []}

  - interval: 1m
    input_series:
      - {series: 'waypost_cdn_purges_total{instance="a",outcome="failed"}', values: 0x19 1x30}
      - {series: 'waypost_redirect_replica_poll_age_seconds{instance="a"}', values: 1x19 61+60x30}
    alert_rule_test:
      - {alertname: WaypostCDNPurgeFailed, eval_time: 19m, exp_alerts: []}
      - alertname: WaypostCDNPurgeFailed
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P4}
            exp_annotations: {summary: Stopped links could not be purged from the CDN, runbook: docs/runbook.md#waypostcdnpurgefailed}
      - {alertname: WaypostNodeLacksReplica, eval_time: 24m, exp_alerts: []}
      - alertname: WaypostNodeLacksReplica
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: ticket, promise: P4, instance: a}
            exp_annotations: {summary: A node cannot read Postgres, runbook: docs/runbook.md#waypostnodelacksreplica}
