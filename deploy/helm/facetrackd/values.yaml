# See docs/kubernetes.md. The release's name is the cluster's, and starts each object's name.

image:
  repository: ""          # required: where you pushed the image
  tag: ""                 # default: the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []         # names of Secrets

replicas: 3               # null leaves the number to an autoscaler

# The most weight that one pod takes. A camera weighs 1 unless it has a `weight`.
capacity: 10
resources:
  requests: {cpu: 2, memory: 1Gi}

# The daemon's configuration; every key is in docs/configuration.md. A change is a reload.
# The chart adds `cluster`, `include`, the page's token and the Service's host names.
config:
  cameras: {}
    # door:
    #   source: "rtsp://camera.example/stream"
    #   username: viewer
    #   password_file: secrets/door
  outputs:
    http:
      listen: "0.0.0.0:8420"    # "[::]:8420" where pods have IPv6 addresses
    events:
      file: ${STATE_DIRECTORY}/events.jsonl
      rotate: {size: 100 MB, age: 86400, keep: 30}
    history: {}

# Names of your ConfigMaps with more cameras. Each key NAME.yaml is a file of the `include` folder.
cameraConfigMaps: []

# Names of your Secrets. Each key is a file secrets/KEY beside the configuration.
secrets: []

# The name of your Secret whose key `token` is the page's token. Without it, one is generated.
tokenSecret: ""

yunet:
  pull: false             # read its terms in docs/models.md; without it, a cascade is used
  configMap: ""           # pulls from this ConfigMap, in place of the internet

gpu:
  enabled: false          # one for each pod
  resource: nvidia.com/gpu
  runtimeClassName: ""

# Each pod's volume, for its events, spools, history, shots and clips. It is fixed once installed.
storage:
  size: 30Gi
  className: ""

service:
  type: ClusterIP
  annotations: {}

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}              # those by which your Prometheus selects ServiceMonitors

clusterDomain: cluster.local

# These go into each pod as they are.
env: []
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
