# Prometheus alert rules for Slidegate. docs/meters.md says what to do when one fires.
groups:
  - name: slidegate
    rules:
      # The 99th percentile, because on a public API some one key is nearly always at its limit.
      - alert: SlidegateQueueNearLimit
        expr: max by (job, policy) (slidegate_fullness{rank="p99"}) >= 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Keys of policy {{ $labels.policy }} are near their limit
          description: At least 1% of its keys have used {{ $value | humanizePercentage }} of it.

      # More than one refusal a second, and three times the rate of the hour before.
      - alert: SlidegateRejectionsRising
        expr: |
          sum by (job, policy) (rate(slidegate_rejections_total[5m])) > 1
          unless
          sum by (job, policy) (rate(slidegate_rejections_total[5m]))
            <= 3 * sum by (job, policy) (rate(slidegate_rejections_total[1h] offset 15m))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Policy {{ $labels.policy }} refuses far more calls than usual
          description: It refuses {{ $value | humanize }} a second. /actuator/slidegate shows whose.

      # Four scrapes a minute apart fit the range. One failure is out of it before the alert is due.
      - alert: SlidegateStoreFallingBack
        expr: sum by (job, policy) (rate(slidegate_store_fallbacks_total[4m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Policy {{ $labels.policy }} cannot reach its store
          description: Its on-store-failure setting decides, so the limit is not shared.

      - alert: SlidegateKeyTableFull
        expr: sum by (job, policy) (rate(slidegate_keys_overflow_total[5m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Policy {{ $labels.policy }} has no room for more keys
          description: New keys share windows and may be refused early.

      - alert: SlidegateEventsDropped
        expr: sum by (job, policy) (rate(slidegate_events_dropped_total[5m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Policy {{ $labels.policy }} is losing events
          description: A listener is too slow, so some thresholds and bans go unreported.
