{{/* These take a list: the chart's context, and then the name of a part. */}}

{{- define "waypost.labels" -}}
app.kubernetes.io/name: waypost
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "waypost.metadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
labels: {{- include "waypost.labels" . | nindent 2 }}
{{- end }}

{{/* A third item holds the settings that the chart gives the part. The user's own win. */}}
{{- define "waypost.env" -}}
{{- $values := (first .).Values }}
{{- $part := get $values (index . 1) }}
{{- $settings := dict "PRODUCTION" "on" "API_URL" (required "apiURL is required" $values.apiURL) }}
{{- $_ := set $settings "GEOIP_DB" "/var/lib/waypost/geoip/geoip.mmdb" }}
{{- range $part.secretKeys }}{{ $_ := set $settings (print . "_FILE") (print "/run/secrets/waypost/" .) }}{{ end }}
{{- range $name, $value := mergeOverwrite $settings (last .) $values.settings $part.settings }}
- name: WAYPOST_{{ $name }}
  value: {{ kindIs "float64" $value | ternary (toJson $value) $value | quote }}
{{- end }}
{{- end }}

{{- define "waypost.secretVolume" -}}
{{- $part := get (first .).Values (last .) -}}
- name: {{ last . }}-secret
  secret:
    secretName: {{ $part.secret }}
    defaultMode: 0440
    items:
      {{- range $part.secretKeys }}
      - { key: {{ . }}, path: {{ . }} }
      {{- end }}
{{- end }}

{{- define "waypost.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
imagePullSecrets: {{ toJson (first .).Values.images.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "waypost.labels" . | nindent 8 }}
{{- end }}

{{- define "waypost.confined" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{- define "waypost.probes" -}}
startupProbe:
  httpGet: { path: /healthz, port: admin }
  periodSeconds: 2
  failureThreshold: 60
livenessProbe:
  httpGet: { path: /healthz, port: admin }
  timeoutSeconds: 5
readinessProbe:
  httpGet: { path: /readyz, port: admin }
  periodSeconds: 2
  timeoutSeconds: 3
{{- end }}

{{/* These take the chart's context alone. */}}

{{- define "waypost.behindCDN" -}}
{{- if eq (toString .Values.settings.CACHING_MODE) "cdn" }}yes{{ end }}
{{- end }}

{{- define "waypost.geoipVolume" -}}
{{- with .Values.geoipClaim -}}
- { name: geoip, persistentVolumeClaim: { claimName: {{ . }} } }
{{- else -}}
- { name: geoip, emptyDir: {} }
{{- end }}
{{- end }}
