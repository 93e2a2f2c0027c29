{{/* Refuses values that the schema cannot judge, or whose refusal by it would show a secret. */}}
{{- define "facetrackd.check" -}}
  {{- if not (regexMatch "^[a-z][-a-z0-9]{0,51}$" .Release.Name) }}
    {{- fail "the release's name must start with a letter, and have at most 52 of a-z, 0-9 and -" }}
  {{- end }}
  {{- range $key, $instead := dict "cluster" "capacity" "include" "cameraConfigMaps" }}
    {{- if hasKey $.Values.config $key }}
      {{- fail (printf "the chart sets config.%s; use the value %s" $key $instead) }}
    {{- end }}
  {{- end }}
  {{- $http := .Values.config.outputs.http }}
  {{- if or (hasKey $http "token") (hasKey $http "token_file") }}
    {{- fail "the chart sets the page's token; for one of your own, use the value tokenSecret" }}
  {{- end }}
  {{- include "facetrackd.refuseSecrets" (list "config" .Values.config) }}
  {{- include "facetrackd.refuseSharedKeys" (list . "ConfigMap" .Values.cameraConfigMaps) }}
  {{- include "facetrackd.refuseSharedKeys" (list . "Secret" .Values.secrets) }}
{{- end }}

{{/* Takes a path in the values, and what is there. */}}
{{- define "facetrackd.refuseSecrets" -}}
  {{- $path := first . }}
  {{- $value := last . }}
  {{- if or (kindIs "map" $value) (kindIs "slice" $value) }}
    {{- range $key, $item := $value }}
      {{- include "facetrackd.refuseSecrets" (list (printf "%s.%v" $path $key) $item) }}
    {{- end }}
  {{- else if $value }}
    {{- $variable := `\$\{\w+\}` }}
    {{- $text := toString $value }}
    {{- $isSecretKey := regexMatch `(?i)(password|token|secret|key|key\.pem|authorization|cookie)$` $path }}
    {{- $holdsLogin := regexReplaceAll $variable $text "" | regexMatch `://[^/:\[]*:([^/]+|[^/@0-9][^@]*)@` }}
    {{- if or $holdsLogin (and $isSecretKey (not (regexMatch $variable $text))) }}
      {{- fail (printf "%s would put a secret into a ConfigMap; use a file from `secrets`, or a ${VARIABLE} from `env`" $path) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes the root, a kind and names. Of two files with one name, a volume silently keeps one. */}}
{{- define "facetrackd.refuseSharedKeys" -}}
  {{- $namespace := (first .).Release.Namespace }}
  {{- $kind := index . 1 }}
  {{- $holders := dict }}
  {{- range $name := last . }}
    {{- range $key, $_ := (lookup "v1" $kind $namespace $name).data }}
      {{- if hasKey $holders $key }}
        {{- fail (printf "the %ss %s and %s both have the key %s" $kind (get $holders $key) $name $key) }}
      {{- end }}
      {{- $_ := set $holders $key $name }}
    {{- end }}
  {{- end }}
{{- end }}
