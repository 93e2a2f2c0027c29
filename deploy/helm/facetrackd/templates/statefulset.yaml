{{- $resources := deepCopy (.Values.resources | default dict) }}
{{- if .Values.gpu.enabled }}
{{- $_ := set $resources "limits" (set ($resources.limits | default dict) .Values.gpu.resource 1) }}
{{- end -}}

apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "facetrackd.metadata" (list . "") | nindent 2 }}
spec:
  {{- if not (kindIs "invalid" .Values.replicas) }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  serviceName: {{ .Release.Name }}-pods
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      {{- include "facetrackd.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "facetrackd.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ quote .Release.Name }}
      enableServiceLinks: false
      # The NVIDIA driver needs about 30 ms to close each camera's decoder.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would visit every shot and clip.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- if and .Values.gpu.enabled .Values.gpu.runtimeClassName }}
      runtimeClassName: {{ quote .Values.gpu.runtimeClassName }}
      {{- end }}
      {{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "facetrackd.selector" . | nindent 14 }}
      {{- if or .Values.yunet.pull .Values.yunet.configMap }}
      initContainers:
        - name: pull-yunet
          {{- include "facetrackd.container" . | nindent 10 }}
          args: [models, pull, yunet{{ if .Values.yunet.configMap }}, --from, /mnt/yunet{{ end }}]
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/facetrackd}
            {{- if .Values.yunet.configMap }}
            - {name: yunet, mountPath: /mnt/yunet, readOnly: true}
            {{- end }}
      {{- end }}
      containers:
        - name: facetrackd
          {{- include "facetrackd.container" . | nindent 10 }}
          args: [run, --config, /etc/facetrackd/config.yaml]
          resources: {{ toJson $resources }}
          ports:
            - {name: http, containerPort: 8420}
          # The first use of a model compiles it for the GPU.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            # Time for a restarted pod to take cameras back, before the next one gives up its own.
            # Many versions of Kubernetes ignore minReadySeconds for pods that start in parallel.
            initialDelaySeconds: 15
            periodSeconds: 5
            timeoutSeconds: 5
          # Whole volumes, since the kubelet never updates a subPath.
          volumeMounts:
            - {name: config, mountPath: /etc/facetrackd, readOnly: true}
            - {name: account, mountPath: /etc/facetrackd/account, readOnly: true}
            - {name: secrets, mountPath: /etc/facetrackd/secrets, readOnly: true}
            {{- if .Values.cameraConfigMaps }}
            - {name: cameras, mountPath: /etc/facetrackd/cameras.d, readOnly: true}
            {{- end }}
            - {name: data, mountPath: /var/lib/facetrackd}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: {{ .Release.Name }}-config}
        - name: account
          projected:
            defaultMode: 0440
            sources:
              - serviceAccountToken: {path: token, expirationSeconds: 3600}
              - configMap: {name: kube-root-ca.crt, items: [{key: ca.crt, path: ca.crt}]}
              - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
        - name: secrets
          projected:
            defaultMode: 0440
            sources:
              {{- range .Values.secrets }}
              - secret: {name: {{ quote . }}}
              {{- end }}
              - secret:
                  name: {{ include "facetrackd.tokenSecret" . | quote }}
                  items: [{key: token, path: page-token}]
        {{- with .Values.cameraConfigMaps }}
        - name: cameras
          projected:
            sources:
              {{- range . }}
              - configMap: {name: {{ quote . }}}
              {{- end }}
        {{- end }}
        {{- with .Values.yunet.configMap }}
        - name: yunet
          configMap: {name: {{ quote . }}}
        {{- end }}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources: {requests: {storage: {{ .Values.storage.size }}}}
