# Required: where people reach the web app, what short links begin with, and who mail is from.
apiURL: ""
shortURL: ""
mailFrom: ""

# A release in another region has only the redirect plane, and needs only apiURL, the images and what is under redirect.
region:
  # Shown on the System screen.
  name: ""
  redirectOnly: false
  # Where its shippers reach the home region's API; apiURL by default.
  ingestURL: ""

# Where the backups and the journal go.
backup:
  # Required: s3://BUCKET/PREFIX?endpoint=https://HOST&region=REGION, or file:///var/lib/waypost/backups with a claim.
  url: ""
  # For a bucket: a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
  credentialsSecret: ""
  # For a folder: an existing claim that every serve pod can mount.
  claim: ""

# Build the two images from deploy/Dockerfile, and push them to your registry.
images:
  waypost: ""
  redirect: ""
  pullSecrets: []

# Settings are named as in docs/settings.md, without WAYPOST_. These go to every program.
settings:
  LOG_JSON: "on"

# An existing claim that every pod can mount, for a GeoIP database of your own. Without one, each pod copies the
# database that `waypost geoip update` fetched in any serve pod.
geoipClaim: ""

# Make each Secret yourself. Each key that is listed here reaches its program as a file.
serve:
  secret: waypost-management
  # To keep clicks in ClickHouse, add CLICKHOUSE_URL here, and for a cluster CLICKHOUSE_CLUSTER to the settings below.
  secretKeys: [DATABASE_URL, REDIS_URL, SECRET_KEY, BACKUP_KEY, INGEST_TOKEN, SMTP_URL]
  # Required: the CIDRs, with commas, from which your ingress controller connects, or none.
  trustedProxies: ""
  settings: {}
  # replicas is the least that run when autoscaling is on.
  replicas: 2
  autoscaling: { enabled: true, maxReplicas: 6, cpuPercent: 70 }
  resources:
    requests: { cpu: 500m, memory: 512Mi }
  # For the web app and payment webhooks.
  ingress: { enabled: false, className: "", annotations: {}, tlsSecret: waypost-app-tls }

redirect:
  secret: waypost-redirect
  secretKeys: [REDIRECT_REDIS_URL, REDIRECT_REPLICA_URL, VISITOR_KEY]
  # Required: the CIDRs of a load balancer that adds X-Forwarded-For, or none for one that keeps visitors' addresses.
  trustedProxies: ""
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

# With settings.CACHING_MODE set to cdn, one shipper reads the CDN's logs, and the nodes have one only in a named region.
# Give a source or a claim.
cdnLogs:
  # The bucket as rclone names it, such as ":s3,provider=AWS,env_auth,region=us-east-1:BUCKET/waypost".
  source: ""
  # A Secret with the variables that rclone needs, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
  credentialsSecret: ""
  image: rclone/rclone:1.68
  # An existing claim for the logs. Without one, a new pod sends the bucket's logs again, and they count once.
  claim: ""
