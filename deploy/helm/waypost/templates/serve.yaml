{{- if not .Values.region.redirectOnly }}
{{- $serve := list . "serve" }}
{{- if and (hasPrefix "file:" .Values.backup.url) (not .Values.backup.claim) }}
{{- fail "backup.claim is required for a file: URL" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "waypost.metadata" $serve | nindent 2 }}
spec:
  {{- if not .Values.serve.autoscaling.enabled }}
  replicas: {{ .Values.serve.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "waypost.labels" $serve | nindent 6 }}
  template:
    metadata:
      labels: {{- include "waypost.labels" $serve | nindent 8 }}
    spec:
      {{- include "waypost.pod" $serve | nindent 6 }}
      containers:
        - name: serve
          image: {{ required "images.waypost is required" .Values.images.waypost | quote }}
          args: [serve]
          env:
            {{- include "waypost.env" (list . "serve" (dict
              "API_ADDR" ":8080"
              "ADMIN_ADDR" ":9090"
              "SHORT_URL" (required "shortURL is required" .Values.shortURL)
              "MAIL_FROM" (required "mailFrom is required" .Values.mailFrom)
              "TRUSTED_PROXIES" (required "serve.trustedProxies is required, if only as none" .Values.serve.trustedProxies)
              "BACKUP_URL" (required "backup.url is required" .Values.backup.url)
              "PROBE_URLS" (printf "http://%s-redirect" .Release.Name))) | trim | nindent 12 }}
          {{- with .Values.backup.credentialsSecret }}
          envFrom:
            - secretRef: { name: {{ . }} }
          {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            - { name: admin, containerPort: 9090 }
          {{- include "waypost.probes" . | nindent 10 }}
          {{- include "waypost.confined" . | nindent 10 }}
          resources: {{ toJson .Values.serve.resources }}
          volumeMounts:
            - { name: serve-secret, mountPath: /run/secrets/waypost, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.backup.claim }}
            - { name: backups, mountPath: /var/lib/waypost/backups }
            {{- end }}
            - { name: geoip, mountPath: /var/lib/waypost/geoip }
      volumes:
        {{- include "waypost.secretVolume" $serve | nindent 8 }}
        - { name: tmp, emptyDir: {} }
        {{- with .Values.backup.claim }}
        - { name: backups, persistentVolumeClaim: { claimName: {{ . }} } }
        {{- end }}
        {{- include "waypost.geoipVolume" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "waypost.metadata" $serve | nindent 2 }}
spec:
  selector: {{- include "waypost.labels" $serve | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
{{- if .Values.serve.ingress.enabled }}
{{- $host := (urlParse .Values.apiURL).hostname }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "waypost.metadata" $serve | nindent 2 }}
  annotations: {{ toJson .Values.serve.ingress.annotations }}
spec:
  {{- with .Values.serve.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  tls:
    - { hosts: [{{ $host }}], secretName: {{ .Values.serve.ingress.tlsSecret }} }
  rules:
    - host: {{ $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ .Release.Name }}-serve, port: { name: http } }
{{- end }}
{{- end }}
