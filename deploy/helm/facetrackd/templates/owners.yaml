# The pods write here which of them has each camera. It has no data, so that an upgrade leaves theirs.
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "facetrackd.metadata" (list . "-owners") | nindent 2 }}
  annotations:
    # Like the volumes, so that epochs go on rising if the release is installed again.
    helm.sh/resource-policy: keep
