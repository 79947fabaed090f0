{{- $redirect := list . "redirect" }}
{{- $clicks := "/var/lib/waypost/clicks" }}
{{- /* The delay gives load balancers time to see that the pod is going. */}}
{{- $own := dict "REDIRECT_ADDR" ":8081" "ADMIN_ADDR" ":9091" "CLICK_DIR" $clicks "DRAIN_DELAY" "10s" }}
{{- $_ := set $own "TRUSTED_PROXIES" (required "redirect.trustedProxies is required, if only as none" .Values.redirect.trustedProxies) }}
{{- if .Values.redirect.tls }}{{ $_ := set $own "REDIRECT_TLS_ADDR" ":8443" }}{{ end }}
{{- $api := .Values.region.redirectOnly | ternary .Values.apiURL (printf "http://%s-serve" .Release.Name) }}
{{- /* Behind a CDN, a node's shipper has no clicks to deliver, and only reports the region's lag. */}}
{{- $ships := or .Values.region.name (not (include "waypost.behindCDN" .)) }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "waypost.metadata" $redirect | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-redirect
  podManagementPolicy: Parallel
  {{- if not .Values.redirect.autoscaling.enabled }}
  replicas: {{ .Values.redirect.replicas }}
  {{- end }}
  selector:
    matchLabels: {{- include "waypost.labels" $redirect | nindent 6 }}
  template:
    metadata:
      labels: {{- include "waypost.labels" $redirect | nindent 8 }}
    spec:
      {{- include "waypost.pod" $redirect | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.ship.drainSeconds 30 }}
      {{- if $ships }}
      initContainers:
        # It has no readiness probe, so that trouble with the API takes no node out of service.
        - name: ship
          restartPolicy: Always
          image: {{ .Values.images.waypost | quote }}
          args: [ship]
          env:
            # Two regions' pods may have one name.
            - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            {{- include "waypost.env" (list . "ship" (dict
              "ADMIN_ADDR" ":9092"
              "CLICK_DIR" $clicks
              "DRAIN_TIMEOUT" (printf "%ds" (int .Values.ship.drainSeconds))
              "CDN_LOG_DIR" "none"
              "REGION" .Values.region.name
              "NODE_NAME" (print .Values.region.name (empty .Values.region.name | ternary "" ".") "$(POD)")
              "INGEST_URL" (.Values.region.ingestURL | default $api))) | trim | nindent 12 }}
          ports:
            - { name: ship-admin, containerPort: 9092 }
          livenessProbe:
            httpGet: { path: /healthz, port: 9092 }
            timeoutSeconds: 5
          {{- include "waypost.confined" . | nindent 10 }}
          resources: {{ toJson .Values.ship.resources }}
          volumeMounts:
            - { name: ship-secret, mountPath: /run/secrets/waypost, readOnly: true }
            - { name: clicks, mountPath: {{ $clicks }} }
            - { name: geoip, mountPath: /var/lib/waypost/geoip }
      {{- end }}
      containers:
        - name: redirect
          image: {{ required "images.redirect is required" .Values.images.redirect | quote }}
          env: {{- include "waypost.env" (list . "redirect" $own) | trim | nindent 12 }}
          ports:
            - { name: http, containerPort: 8081 }
            - { name: https, containerPort: 8443 }
            - { name: admin, containerPort: 9091 }
          {{- include "waypost.probes" . | nindent 10 }}
          {{- include "waypost.confined" . | nindent 10 }}
          resources: {{ toJson .Values.redirect.resources }}
          volumeMounts:
            - { name: redirect-secret, mountPath: /run/secrets/waypost, readOnly: true }
            - { name: clicks, mountPath: {{ $clicks }} }
            - { name: geoip, mountPath: /var/lib/waypost/geoip, readOnly: true }
      volumes:
        {{- include "waypost.secretVolume" $redirect | nindent 8 }}
        {{- if $ships }}
        {{- include "waypost.secretVolume" (list . "ship") | nindent 8 }}
        {{- end }}
        {{- include "waypost.geoipVolume" . | nindent 8 }}
  # A claim outlives its pod, so what a drain could not deliver is shipped when that pod comes back.
  volumeClaimTemplates:
    - metadata: { name: clicks }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.redirect.clickLog.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.redirect.clickLog.size }} }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "waypost.metadata" $redirect | nindent 2 }}
  annotations: {{ toJson .Values.redirect.service.annotations }}
spec:
  type: {{ .Values.redirect.service.type }}
  {{- if ne .Values.redirect.service.type "ClusterIP" }}
  # Keeps each visitor's address.
  externalTrafficPolicy: Local
  {{- end }}
  selector: {{- include "waypost.labels" $redirect | nindent 4 }}
  ports:
    - { name: http, port: 80, targetPort: http }
    {{- if .Values.redirect.tls }}
    - { name: https, port: 443, targetPort: https }
    {{- end }}
