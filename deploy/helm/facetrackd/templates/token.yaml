{{- if not .Values.tokenSecret }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "facetrackd.tokenSecret" .) -}}
apiVersion: v1
kind: Secret
metadata:
  {{- include "facetrackd.metadata" (list . "-token") | nindent 2 }}
data:
  token: {{ dig "data" "token" (randAlphaNum 32 | b64enc) $installed | quote }}
{{- end }}
