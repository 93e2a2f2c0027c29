{{- define "facetrackd.selector" -}}
app.kubernetes.io/name: facetrackd
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "facetrackd.labels" -}}
{{ include "facetrackd.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root, and what follows the release's name in the object's. */}}
{{- define "facetrackd.metadata" -}}
{{- $root := first . -}}
name: {{ print $root.Release.Name (last .) | quote }}
namespace: {{ quote $root.Release.Namespace }}
labels:
  {{- include "facetrackd.labels" $root | nindent 2 }}
{{- end }}

{{- define "facetrackd.tokenSecret" -}}
{{ .Values.tokenSecret | default (print .Release.Name "-token") }}
{{- end }}

{{/* What the daemon's container and the one that pulls YuNet have in common. */}}
{{- define "facetrackd.container" -}}
{{- $repository := required "set image.repository to where you pushed the image" .Values.image.repository -}}
image: {{ print $repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
env:
  - name: POD_NAME
    valueFrom: {fieldRef: {fieldPath: metadata.name}}
  - name: POD_IP
    valueFrom: {fieldRef: {fieldPath: status.podIP}}
  {{- range .Values.env }}
  - {{ toJson . }}
  {{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
