# yaml-language-server: $schema=config.schema.json
# An example for `facetrackd run -c FILE`; try yours with `facetrackd check -c FILE`.
# Only `cameras` is required. docs/configuration.md describes every key.

instance: shop-1              # names this daemon in events; default: the host's name
backend: auto                 # auto | cuda | cpu | reference

detector:
  model: frontalface_alt2     # a stock cascade's short name, or a path
  min_size: 32                # pixels; raising it is the cheapest way to scan faster
  rate: 5                     # full scans a second; "every" scans each frame

tracker:
  illumination: fit           # fit | off | a file from `facetrackd calibrate`
  lost_timeout: 3             # seconds for which a hidden face keeps its id
  update_rate: 0              # track_updated events a second for each track; 0 is off

cameras:
  door:
    title: Front door
    source: "rtsp://camera.example/stream"
    # username: viewer
    # password_file: door.secret      # or: password: "${DOOR_PASSWORD}"
    detector:                 # changes only the keys named here
      min_size: 64
    masks:                    # no track starts here; corners are [x, y] from 0 to 1
      television: [[0.7, 0.1], [0.95, 0.1], [0.95, 0.4], [0.7, 0.4]]

  webcam:
    source: /dev/video0
    capture:
      width: 1280
      height: 720
      fps: 30
      format: mjpeg

  # replay:
  #   source: clip.mp4        # relative paths start at this file's folder
  #   loop: true
  #   pace: true              # treat it as a live camera

outputs:
  events:
    file: "-"                 # standard output; or a path, such as events.jsonl

preview:
  window: false
