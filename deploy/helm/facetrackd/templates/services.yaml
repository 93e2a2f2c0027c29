# The page and the API, from any pod.
apiVersion: v1
kind: Service
metadata:
  {{- include "facetrackd.metadata" (list . "") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "facetrackd.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8420, targetPort: http}
---
# Each pod, ready or not, for the StatefulSet and for Prometheus.
apiVersion: v1
kind: Service
metadata:
  {{- include "facetrackd.metadata" (list . "-pods") | nindent 2 }}
    app.kubernetes.io/component: pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "facetrackd.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8420, targetPort: http}
