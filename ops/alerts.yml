# Prometheus alert rules for flashsale. They expect the scrape job to be named `flashsale`.
# If one Prometheus watches several deployments, add the label that tells them apart to each `by`.
groups:
  - name: flashsale
    interval: 10s
    rules:
      - alert: FlashsaleInstanceDown
        expr: up{job="flashsale"} == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} does not answer scrapes'
          description: Check that it runs, and that the token of the scrape has not been revoked.

      - alert: FlashsaleRedisDown
        expr: flashsale_redis_up == 0
        for: 10s
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot reach Redis'
          description: Purchases get 503 until Redis is back. Nothing needs a restart afterwards.

      - alert: FlashsaleMysqlDown
        expr: flashsale_mysql_up == 0
        for: 10s
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot write to MySQL'
          description: Its payments get 503, and no order expires unless another instance has MySQL. Purchases stop once the backlog is full, or after ten minutes.

      - alert: FlashsalePurchasesFailing
        expr: |
          sum by (job) (rate(flashsale_purchases_total{result=~"unavailable|internal"}[1m]))
            / sum by (job) (rate(flashsale_purchases_total[1m])) > 0.01
        for: 20s
        labels: { severity: critical }
        annotations:
          summary: '{{ $value | humanizePercentage }} of purchases get a server error'
          description: The log names the cause. If Redis and MySQL are well, add instances.

      - alert: FlashsaleBacklogFilling
        expr: max by (job) (flashsale_backlog_ratio) > 0.5
        for: 10s
        labels: { severity: critical }
        annotations:
          summary: A sale's backlog is at {{ $value | humanizePercentage }} of MAX_BACKLOG
          description: Purchases get 503 once it is full. Check that a worker runs and that MySQL keeps up.

      - alert: FlashsaleBacklogStuck
        expr: |
          max by (job) (min_over_time(flashsale_backlog_changes[1m])) > 0
            unless sum by (job) (increase(flashsale_events_total[1m])) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Changes wait in Redis and none reaches MySQL
          description: Check that a worker runs. Until they are stored, these orders exist only in Redis.

      - alert: FlashsaleChangesParked
        expr: max by (job) (flashsale_parked_changes) > 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: MySQL has rejected {{ $value }} changes
          description: Run `flashsale audit` for the rows and the reasons. They are retried every ten seconds.

      - alert: FlashsaleNotificationsRejected
        expr: sum by (job, provider) (increase(flashsale_payment_notifications_total{result="rejected"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Payment notifications from {{ $labels.provider }} are rejected
          description: The log names the cause. With a wrong key, paid orders expire, so mend it before the provider stops retrying. If the provider shows no failure, somebody else sent them.

      - alert: FlashsaleWebhooksFailing
        expr: |
          sum by (job) (rate(flashsale_webhook_attempts_total{result="failed"}[5m]))
            / sum by (job) (rate(flashsale_webhook_attempts_total[5m])) > 0.1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of webhook attempts fail'
          description: Your shop hears late of paid orders. The dashboard shows each endpoint's error, and can send again what waits.

      - alert: FlashsaleExpiryLate
        expr: max by (job) (flashsale_expiry_overdue_seconds) > 10
        for: 20s
        labels: { severity: warning }
        annotations:
          summary: An unpaid order is {{ $value | humanizeDuration }} past its deadline
          description: Its units are not back on sale. Check that a worker runs.

      # The grace counts down by itself, so it has not fallen only if a stall goes on or another has come.
      - alert: FlashsalePaymentsStalled
        expr: max by (job) (flashsale_expiry_grace_seconds > 0 and delta(flashsale_expiry_grace_seconds[1m]) > -30)
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Payments may not get through, so unpaid orders keep their units
          description: If Redis and MySQL are well, connections wait too long. Add processes or instances, or put nginx in front.

      - alert: FlashsalePurchasesSlow
        expr: |
          histogram_quantile(0.99,
            sum by (job, le) (rate(flashsale_purchase_duration_seconds_bucket{outcome="accepted"}[1m]))) > 0.5
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: One accepted purchase in a hundred takes over {{ $value | humanizeDuration }}
          description: Look at the disk and CPU of Redis, and with ORDER_ACK=mysql at those of MySQL.

      - alert: FlashsaleEventLoopSlow
        expr: nodejs_eventloop_lag_p99_seconds{job="flashsale"} > 0.25
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Process {{ $labels.process }} of {{ $labels.instance }} is short of CPU
          description: Add processes or instances.

      - alert: FlashsaleRefundsDue
        expr: max by (job) (flashsale_refunds_due) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: '{{ $value }} payments wait for a refund'
          description: Buyers have paid and got nothing. The dashboard lists them under refunds due.
