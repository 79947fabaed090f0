{{- if not .Values.region.redirectOnly }}
{{- $migrate := list . "migrate" }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "waypost.metadata" $migrate | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels: {{- include "waypost.labels" $migrate | nindent 8 }}
    spec:
      {{- include "waypost.pod" $migrate | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: migrate
          image: {{ .Values.images.waypost | quote }}
          args: [migrate]
          env: {{- include "waypost.env" (list . "serve" dict) | trim | nindent 12 }}
          {{- include "waypost.confined" . | nindent 10 }}
          volumeMounts:
            - { name: serve-secret, mountPath: /run/secrets/waypost, readOnly: true }
      volumes: {{- include "waypost.secretVolume" (list . "serve") | nindent 8 }}
{{- end }}
