{{- $workloads := dict "redirect" "StatefulSet" }}
{{- if not .Values.region.redirectOnly }}{{ $_ := set $workloads "serve" "Deployment" }}{{ end }}
{{- range $name, $kind := $workloads }}
{{- $part := get $.Values $name }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "waypost.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "waypost.labels" (list $ $name) | nindent 6 }}
{{- if $part.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "waypost.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: {{ $kind }}, name: {{ $.Release.Name }}-{{ $name }} }
  minReplicas: {{ $part.replicas }}
  maxReplicas: {{ $part.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ $part.autoscaling.cpuPercent }} }
{{- end }}
{{- end }}
