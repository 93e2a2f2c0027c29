apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "facetrackd.metadata" (list . "") | nindent 2 }}
# The StatefulSet mounts a token into the daemon's container alone.
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "facetrackd.metadata" (list . "") | nindent 2 }}
rules:
  # Not by name: RBAC cannot limit `create` so, and the pods' names change with their number.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, get, list, watch, update, delete]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ .Release.Name }}-owners]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "facetrackd.metadata" (list . "") | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote .Release.Name }}}
subjects:
  - {kind: ServiceAccount, name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
