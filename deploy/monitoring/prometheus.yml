# For one machine with the default admin addresses. The alerts and the dashboard look for "waypost" in a job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: waypost-serve
    static_configs: [{targets: ["127.0.0.1:9090"]}]
  - job_name: waypost-redirect
    static_configs: [{targets: ["127.0.0.1:9091"]}]
  - job_name: waypost-ship
    static_configs: [{targets: ["127.0.0.1:9092"]}]
