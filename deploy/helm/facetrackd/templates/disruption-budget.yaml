apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "facetrackd.metadata" (list . "") | nindent 2 }}
spec:
  maxUnavailable: 1
  # A pod that cannot start must not hold up a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "facetrackd.selector" . | nindent 6 }}
