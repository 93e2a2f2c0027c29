x-login: &login {username: viewer, password: "a$$b"}
instance: "${HOME}"
backend: auto
devices: [0, 1]
detector:
  model: [{name: license_plate_rus_16stages, mirror: yes}]
  rate: every
tracker: {preset: published, scales: [0.9, 1], illumination: modes}
cameras:
  door:
    <<: *login
    source: "rtsp://camera.example/stream?x=1"
    rotate: 90
    masks:
      screen: [[0, 0], [0.5, 0], [0.5, 1]]
  webcam: {source: 0, capture: {width: 640, format: mjpeg}}
outputs:
  events: {file: e.jsonl, rotate: {size: 1 MB, age: 60, keep: 2}, cameras: door}
