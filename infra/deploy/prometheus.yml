# Scrapes a freshet on this machine. List every process that has a FRESHET_PORT: each counts its own work.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - prometheus-rules.yml

scrape_configs:
  - job_name: freshet
    static_configs:
      - targets: ["127.0.0.1:8470"]
