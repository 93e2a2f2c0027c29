{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ quote .Release.Name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge dict .Values.serviceMonitor.labels (include "facetrackd.labels" . | fromYaml) | toJson }}
spec:
  # So the job is "facetrackd", as config/alerts.yaml expects.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "facetrackd.selector" . | nindent 6 }}
      app.kubernetes.io/component: pods
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "facetrackd.tokenSecret" . | quote }}, key: token}
{{- end }}
