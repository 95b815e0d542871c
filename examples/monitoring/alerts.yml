groups:
  - name: tokenwring
    rules:
      - alert: WringDown
        expr: up{job="tokenwring"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The sidecar does not answer. See its log, and run `wring doctor`.

      - alert: WringStoreUnreadable
        expr: wring_store_fault{fault=~"unreachable|damaged"} == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The store is {{ $labels.fault }}, so requests get 503. /readyz has the cause.

      - alert: WringStoreUnwritable
        expr: wring_store_fault{fault=~"full|unwritable"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The store is {{ $labels.fault }}, so new text passes unchanged. /readyz has the cause.

      - alert: WringServerErrors
        expr: >-
          sum by (instance, route) (rate(wring_requests_total{status=~"5.."}[5m]))
          / sum by (instance, route) (rate(wring_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of requests to {{ $labels.route }} fail. On a proxy route, check the provider first.

      - alert: WringEngineFailing
        expr: increase(wring_engine_failures_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Stage {{ $labels.stage }} failed, and its text passed unchanged. The log has the cause.

      - alert: WringReloadFailed
        expr: increase(wring_pipeline_reloads_total{result="error"}[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A changed pipeline was refused, and the old one still runs. Run `wring validate` on it.

      - alert: WringSlow
        expr: >-
          histogram_quantile(0.99, sum by (instance, le) (rate(wring_compress_duration_seconds_bucket[5m]))) > 0.25
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: One request in a hundred takes over 250 ms to compress. See which stage has blocks waiting.

      - alert: WringRetrievalsMiss
        expr: increase(wring_store_misses_total[1h]) > 5
        labels: { severity: warning }
        annotations:
          summary: Agents ask for originals that are not there. Check that replicas share a store and a principal.

      - alert: WringRetrievalsUndoSavings
        expr: >-
          sum by (instance) (increase(wring_tokens_retrieved_total[6h])) > 50000
          and
          sum by (instance) (increase(wring_tokens_retrieved_total[6h])) > 0.5 * sum by (instance)
          (increase(wring_stage_tokens_in_total[6h]) - increase(wring_stage_tokens_out_total[6h]))
        labels: { severity: warning }
        annotations:
          summary: Retrievals give back over half of what is saved. `wring stats` shows the filter or the tool.

      - alert: WringCacheHitRateLow
        expr: >-
          sum by (instance, provider) (increase(wring_provider_tokens_total{kind="cache_read"}[1h]))
          / (sum by (instance, provider) (increase(wring_provider_tokens_total{kind!="output"}[1h])) > 1e6) < 0.5
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Under half of the input to {{ $labels.provider }} is read from its cache. Look for changing prefixes.
