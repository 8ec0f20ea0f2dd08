apiVersion: 1
providers:
  - name: nearkb
    type: file
    options:
      path: /var/lib/grafana/dashboards
