# For `promtool test rules`: every alert fires on a sick sidecar, and none on a well one.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{instance="sick", job="tokenwring"}', values: 0x60 }
      - { series: 'up{instance="well", job="tokenwring"}', values: 1x60 }
      - { series: 'wring_store_fault{instance="sick", fault="damaged"}', values: 1x60 }
      - { series: 'wring_store_fault{instance="sick", fault="full"}', values: 1x60 }
      - { series: 'wring_store_fault{instance="well", fault="full"}', values: 0x60 }
      - { series: 'wring_requests_total{instance="sick", route="/v1/compress", status="503"}', values: 0+10x60 }
      - { series: 'wring_requests_total{instance="well", route="/v1/compress", status="503"}', values: 0+1x60 }
      - { series: 'wring_requests_total{instance="well", route="/v1/compress", status="200"}', values: 0+99x60 }
      - { series: 'wring_engine_failures_total{instance="sick", stage="rtk"}', values: 0+1x60 }
      - { series: 'wring_engine_failures_total{instance="well", stage="rtk"}', values: 3x60 }
      - { series: 'wring_pipeline_reloads_total{instance="sick", result="error"}', values: 0+1x60 }
      - { series: 'wring_pipeline_reloads_total{instance="well", result="ok"}', values: 0+1x60 }
      - { series: 'wring_compress_duration_seconds_bucket{instance="sick", le="1"}', values: 0+9x60 }
      - { series: 'wring_compress_duration_seconds_bucket{instance="sick", le="+Inf"}', values: 0+9x60 }
      - { series: 'wring_compress_duration_seconds_bucket{instance="well", le="0.001"}', values: 0+9x60 }
      - { series: 'wring_compress_duration_seconds_bucket{instance="well", le="+Inf"}', values: 0+9x60 }
      - { series: 'wring_store_misses_total{instance="sick"}', values: 0+1x60 }
      - { series: 'wring_store_misses_total{instance="well"}', values: 0x30 1x30 }
      - { series: 'wring_tokens_retrieved_total{instance="sick"}', values: 0+6000x60 }
      - { series: 'wring_tokens_retrieved_total{instance="well"}', values: 0+1000x60 }
      - { series: 'wring_stage_tokens_in_total{instance="sick", stage="rtk"}', values: 0+20000x60 }
      - { series: 'wring_stage_tokens_out_total{instance="sick", stage="rtk"}', values: 0+10000x60 }
      - { series: 'wring_stage_tokens_in_total{instance="well", stage="rtk"}', values: 0+20000x60 }
      - { series: 'wring_stage_tokens_out_total{instance="well", stage="rtk"}', values: 0+10000x60 }
      - { series: 'wring_provider_tokens_total{instance="sick", kind="input"}', values: 0+90000x60 }
      - { series: 'wring_provider_tokens_total{instance="sick", kind="cache_read"}', values: 0+10000x60 }
      - { series: 'wring_provider_tokens_total{instance="well", kind="input"}', values: 0+10000x60 }
      - { series: 'wring_provider_tokens_total{instance="well", kind="cache_read"}', values: 0+90000x60 }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{instance="sick"}', value: 10 }
