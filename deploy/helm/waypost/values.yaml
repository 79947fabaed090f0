# Required: where people reach the web app, what short links begin with, and who mail is from.
apiURL: ""
shortURL: ""
mailFrom: ""

# Build the two images from deploy/Dockerfile, and push them to your registry.
images:
  waypost: ""
  redirect: ""
  pullSecrets: []

# Settings are named as in docs/settings.md, without WAYPOST_. These go to every program.
settings:
  LOG_JSON: "on"

# An existing claim that every pod can mount, for the GeoIP database. Without one, clicks have no country.
geoipClaim: ""

# Make each Secret yourself. Each key that is listed here reaches its program as a file.
serve:
  secret: waypost-management
  secretKeys: [DATABASE_URL, REDIS_URL, SECRET_KEY, INGEST_TOKEN, SMTP_URL]
  settings: {}
  # replicas is the least that run when autoscaling is on.
  replicas: 2
  autoscaling: { enabled: true, maxReplicas: 6, cpuPercent: 70 }
  resources:
    requests: { cpu: 500m, memory: 512Mi }
  # For the web app and payment webhooks. Set TRUSTED_PROXIES to the controller's network.
  ingress: { enabled: false, className: "", annotations: {}, tlsSecret: waypost-app-tls }

redirect:
  secret: waypost-redirect
  secretKeys: [REDIRECT_REDIS_URL, VISITOR_KEY]
  settings: {}
  # Nodes end TLS themselves. Both planes' Secrets then need CERTIFICATE_KEY, and serve ACME_DIRECTORY.
  tls: false
  replicas: 2
  autoscaling: { enabled: true, maxReplicas: 20, cpuPercent: 60 }
  resources:
    requests: { cpu: "1", memory: 512Mi }
  service: { type: LoadBalancer, annotations: {} }
  # Larger than CLICK_LOG_MAX_BYTES, on a disk where file locks work.
  clickLog: { size: 12Gi, storageClass: "" }

ship:
  secret: waypost-ship
  secretKeys: [INGEST_TOKEN]
  settings: {}
  # How long a stopping pod may spend delivering its log.
  drainSeconds: 120
  resources:
    requests: { cpu: 50m, memory: 128Mi }
