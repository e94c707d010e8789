rule_files: [../../../infra/deploy/prometheus-rules.yml]

tests:
  - name: a healthy installation, with a short burst of lag and a few bad feeds, raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="freshet"}', values: 1x60 }
      - { series: 'freshet_database_up{job="freshet"}', values: 1x60 }
      - { series: 'freshet_lag_seconds{job="freshet",stage="sink"}', values: 0x10 400x5 0x45 }
      - { series: 'freshet_sources{job="freshet",condition="ok"}', values: 90x60 }
      - { series: 'freshet_sources{job="freshet",condition="failing"}', values: 10x60 }
      - { series: 'freshet_dead_letters_dropped{job="freshet"}', values: 7x60 }
      - { series: 'freshet_delivery_attempts_total{job="freshet",type="slack",result="sent"}', values: 0+9x60 }
      - { series: 'freshet_delivery_attempts_total{job="freshet",type="slack",result="failed"}', values: 0+1x60 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: [] }

  - name: a broken installation raises every alarm
    interval: 1m
    input_series:
      - { series: 'up{job="freshet"}', values: 0x60 }
      - { series: 'freshet_database_up{job="freshet"}', values: 0x60 }
      - { series: 'freshet_findings{job="freshet",code="kafka_unavailable"}', values: 1x60 }
      - { series: 'freshet_findings{job="freshet",code="stage_stuck"}', values: 1x60 }
      - { series: 'freshet_findings{job="freshet",code="records_lost"}', values: 1x60 }
      - { series: 'freshet_findings{job="freshet",code="disk_low"}', values: 1x60 }
      - { series: 'freshet_stage_copies{job="freshet",stage="sink"}', values: 0x60 }
      - { series: 'freshet_lag_seconds{job="freshet",stage="sink"}', values: 0+60x60 }
      - { series: 'freshet_dead_letters_kept{job="freshet",stage="sink"}', values: 3x60 }
      - { series: 'freshet_dead_letters_dropped{job="freshet"}', values: 0x30 5x30 }
      - { series: 'freshet_sources{job="freshet",condition="ok"}', values: 10x60 }
      - { series: 'freshet_sources{job="freshet",condition="failing"}', values: 90x60 }
      - { series: 'freshet_delivery_attempts_total{job="freshet",type="slack",result="failed"}', values: 0+1x60 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 1h, exp_samples: [{ labels: "{}", value: 12 }] }
