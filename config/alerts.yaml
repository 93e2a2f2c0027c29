# Example alert rules for Prometheus, for a scrape job named facetrackd.

groups:
  - name: facetrackd
    rules:
      - alert: FacetrackdDown
        expr: up{job="facetrackd"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: FacetrackdCameraOffline
        expr: facetrackd_camera_online == 0 unless facetrackd_camera_enabled == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Camera {{ $labels.camera }} is offline"}
      - alert: FacetrackdCameraBlind
        expr: facetrackd_camera_trouble{cause=~"black|frozen|stalled"}
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Camera {{ $labels.camera }} is {{ $labels.cause }}"}
      - alert: FacetrackdDroppingFrames
        expr: rate(facetrackd_frames_dropped_total[5m]) > 0.05 * rate(facetrackd_frames_total[5m])
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The host cannot keep up with camera {{ $labels.camera }}"}
      - alert: FacetrackdOutputFailing
        expr: facetrackd_output_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The output {{ $labels.output }} fails"}
      - alert: FacetrackdEventsLost
        # A restream loses frames, and shows that as failing.
        expr: increase(facetrackd_output_lost_total{output!~"restream-.*"}[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "The output {{ $labels.output }} has lost events"}
      - alert: FacetrackdSpoolDamaged
        # Not increase(): most damage is found at the start, before the first scrape.
        expr: facetrackd_output_damaged_total > 0
        labels: {severity: warning}
        annotations: {summary: "The spool of {{ $labels.output }} was damaged; check its disk"}
      - alert: FacetrackdReloadRefused
        expr: facetrackd_reload_refused == 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The configuration has a mistake, and the next start will fail"}

  # Every pod reports the whole cluster, so these take one value for each namespace and Service.
  - name: facetrackd-cluster
    rules:
      - alert: FacetrackdCamerasUnowned
        expr: max by (namespace, service) (facetrackd_cluster_cameras_unowned and facetrackd_cluster_connected == 1) > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $value }} cameras have no pod, and are not watched"}
      - alert: FacetrackdNoSparePod
        expr: max by (namespace, service) (facetrackd_cluster_weight + facetrackd_pod_capacity - facetrackd_cluster_capacity) > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "If a pod dies, the others cannot take all its cameras; add one"}
      - alert: FacetrackdPodCutOff
        expr: facetrackd_cluster_connected == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot reach the API server, so its cameras cannot move, or may run twice"}
