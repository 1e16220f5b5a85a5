# Run with: promtool test rules monitoring/alerts.test.yml
# Each case has one policy that must raise the alert, and others that must not.
rule_files:
  - alerts.yml

tests:
  - name: a queue near its limit, but not one greedy key or a short peak
    interval: 1m
    input_series:
      - series: slidegate_fullness{job="shop", policy="tight", rank="p99"}
        values: 0.95x20
      - series: slidegate_fullness{job="shop", policy="one-greedy-key", rank="max"}
        values: 1x20
      - series: slidegate_fullness{job="shop", policy="one-greedy-key", rank="p99"}
        values: 0.85x20
      - series: slidegate_fullness{job="shop", policy="peak", rank="p99"}
        values: 0.2x8 1x11
    alert_rule_test:
      - alertname: SlidegateQueueNearLimit
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: shop, policy: tight, severity: warning}
            exp_annotations:
              summary: Keys of policy tight are near their limit
              description: At least 1% of its keys have used 95% of it.

  - name: rejections that rise, but not steady or few ones
    interval: 1m
    input_series:
      - series: slidegate_rejections_total{job="shop", policy="rising", reason="limit"}
        values: 0+60x89 5400+600x20
      - series: slidegate_rejections_total{job="shop", policy="steady", reason="limit"}
        values: 0+600x110
      - series: slidegate_rejections_total{job="shop", policy="few", reason="limit"}
        values: 0x89 0+30x20
    alert_rule_test:
      - alertname: SlidegateRejectionsRising
        eval_time: 89m
      - alertname: SlidegateRejectionsRising
        eval_time: 102m
        exp_alerts:
          - exp_labels: {job: shop, policy: rising, severity: warning}
            exp_annotations:
              summary: Policy rising refuses far more calls than usual
              description: It refuses 10 a second. /actuator/slidegate shows whose.

  - name: rejections by a new policy, which has no hour before
    interval: 1m
    input_series:
      - series: slidegate_rejections_total{job="shop", policy="new", reason="limit"}
        values: 0+600x15
    alert_rule_test:
      - alertname: SlidegateRejectionsRising
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: shop, policy: new, severity: warning}
            exp_annotations:
              summary: Policy new refuses far more calls than usual
              description: It refuses 10 a second. /actuator/slidegate shows whose.

  - name: a store that falls back, but not one timeout or after it is back
    interval: 1m
    input_series:
      - series: slidegate_store_fallbacks_total{job="shop", policy="down"}
        values: 0+50x10 500x10
      - series: slidegate_store_fallbacks_total{job="shop", policy="blip"}
        values: 0x3 1x17
      - series: slidegate_store_fallbacks_total{job="shop", policy="down-and-a-scrape-missed"}
        values: 0 50 100 _ 200 250 300 _ 400 450 500x10
    alert_rule_test:
      - alertname: SlidegateStoreFallingBack
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: shop, policy: down, severity: critical}
            exp_annotations:
              summary: Policy down cannot reach its store
              description: Its on-store-failure setting decides, so the limit is not shared.
          - exp_labels: {job: shop, policy: down-and-a-scrape-missed, severity: critical}
            exp_annotations:
              summary: Policy down-and-a-scrape-missed cannot reach its store
              description: Its on-store-failure setting decides, so the limit is not shared.
      - alertname: SlidegateStoreFallingBack
        eval_time: 15m

  - name: a key table that is full, but not one that was
    interval: 1m
    input_series:
      - series: slidegate_keys_overflow_total{job="shop", policy="full"}
        values: 0x8 10+10x5
      - series: slidegate_keys_overflow_total{job="shop", policy="was-full"}
        values: 0 900x13
    alert_rule_test:
      - alertname: SlidegateKeyTableFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: shop, policy: full, severity: warning}
            exp_annotations:
              summary: Policy full has no room for more keys
              description: New keys share windows and may be refused early.

  - name: events that are being dropped, but not those dropped earlier
    interval: 1m
    input_series:
      - series: slidegate_events_dropped_total{job="shop", policy="slow"}
        values: 0x8 10+10x5
      - series: slidegate_events_dropped_total{job="shop", policy="was-slow"}
        values: 0 900x13
    alert_rule_test:
      - alertname: SlidegateEventsDropped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {job: shop, policy: slow, severity: warning}
            exp_annotations:
              summary: Policy slow is losing events
              description: A listener is too slow, so some thresholds and bans go unreported.
