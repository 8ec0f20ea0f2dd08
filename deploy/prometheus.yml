global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: nearkb
    # A service's name resolves to all its replicas.
    dns_sd_configs:
      - names: [extract, score, score-gpu, aggregate]
        type: A
        port: 9400
