# Scrapes a sidecar that was started with `wring serve --metrics-listen 9464`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: tokenwring
    static_configs:
      - targets: ["127.0.0.1:9464"]
