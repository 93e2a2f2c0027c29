{{- include "facetrackd.check" . }}
{{- $name := .Release.Name }}
{{- $config := deepCopy .Values.config }}
{{- $cluster := dict "name" $name "capacity" .Values.capacity "pod" "${POD_NAME}" "address" "${POD_IP}" "service_account" "account" }}
{{- $_ := set $config "cluster" (dict "kubernetes" $cluster) }}
{{- $_ = set $config "include" "cameras.d" }}

{{- $http := $config.outputs.http }}
{{- $own := $http.allowed_hosts | default list }}
{{- $service := print $name "." .Release.Namespace }}
{{- $hosts := list $name $service (print $service ".svc") (print $service ".svc." .Values.clusterDomain) }}
{{- $_ = set $http "allowed_hosts" (concat $hosts (kindIs "string" $own | ternary (list $own) $own)) }}
{{- $_ = set $http "token_file" "secrets/page-token" -}}

apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "facetrackd.metadata" (list . "-config") | nindent 2 }}
data:
  # JSON, which is YAML too, and which Helm and the daemon read alike whatever its text holds.
  config.yaml: {{ toPrettyJson $config | quote }}
