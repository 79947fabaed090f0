{{- if and (include "waypost.behindCDN" .) (not .Values.region.redirectOnly) }}
{{- $self := list . "cdn-logs" }}
{{- $logs := "/var/lib/waypost/cdn-logs" }}
{{- if not (or .Values.cdnLogs.source .Values.cdnLogs.claim) }}
{{- fail "cdnLogs.source is required in cdn mode, or else cdnLogs.claim: only the CDN's log counts clicks" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "waypost.metadata" $self | nindent 2 }}
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "waypost.labels" $self | nindent 6 }}
  template:
    metadata:
      labels: {{- include "waypost.labels" $self | nindent 8 }}
    spec:
      {{- include "waypost.pod" $self | nindent 6 }}
      containers:
        - name: ship
          image: {{ .Values.images.waypost | quote }}
          args: [ship]
          env:
            {{- include "waypost.env" (list . "ship" (dict
              "ADMIN_ADDR" ":9092"
              "CDN_LOG_DIR" $logs
              "NODE_NAME" (printf "%s-cdn-logs" .Release.Name)
              "VISITOR_KEY_FILE" "/run/secrets/visitors/VISITOR_KEY"
              "INGEST_URL" (printf "http://%s-serve" .Release.Name))) | trim | nindent 12 }}
          ports:
            - { name: ship-admin, containerPort: 9092 }
          livenessProbe:
            httpGet: { path: /healthz, port: ship-admin }
            timeoutSeconds: 5
          {{- include "waypost.confined" . | nindent 10 }}
          resources: {{ toJson .Values.ship.resources }}
          volumeMounts:
            - { name: ship-secret, mountPath: /run/secrets/waypost, readOnly: true }
            - { name: visitor-key, mountPath: /run/secrets/visitors, readOnly: true }
            - { name: logs, mountPath: {{ $logs }} }
            - { name: geoip, mountPath: /var/lib/waypost/geoip }
        {{- with .Values.cdnLogs.source }}
        - name: mirror
          image: {{ $.Values.cdnLogs.image | quote }}
          # The shipper's own file begins with a dot, and so is left alone.
          command:
            - sh
            - -c
            - while :; do rclone sync --config "" --inplace --exclude ".*" "$SOURCE" {{ $logs }}; sleep 30; done
          env:
            - { name: SOURCE, value: {{ quote . }} }
          {{- with $.Values.cdnLogs.credentialsSecret }}
          envFrom:
            - secretRef: { name: {{ . }} }
          {{- end }}
          {{- include "waypost.confined" $ | nindent 10 }}
          volumeMounts:
            - { name: logs, mountPath: {{ $logs }} }
        {{- end }}
      volumes:
        {{- include "waypost.secretVolume" (list . "ship") | nindent 8 }}
        - name: visitor-key
          secret:
            secretName: {{ .Values.redirect.secret }}
            defaultMode: 0440
            items: [{ key: VISITOR_KEY, path: VISITOR_KEY }]
        {{- with .Values.cdnLogs.claim }}
        - { name: logs, persistentVolumeClaim: { claimName: {{ . }} } }
        {{- else }}
        - { name: logs, emptyDir: {} }
        {{- end }}
        {{- include "waypost.geoipVolume" . | nindent 8 }}
{{- end }}
