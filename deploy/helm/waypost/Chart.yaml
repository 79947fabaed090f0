apiVersion: v2
name: waypost
description: A multi-tenant link platform. Postgres and Redis are not part of it.
version: 0.1.0
# The shipper is a sidecar, which Kubernetes stops after the node.
kubeVersion: ">=1.29.0-0"
