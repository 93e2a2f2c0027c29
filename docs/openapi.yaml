openapi: 3.1.0
info:
  title: facetrackd
  version: "1"
  description: >-
    Later releases may add routes, fields and words. Every route also answers HEAD where it answers
    GET. Any may answer 403 for a foreign Host or Origin, 413 or 431 for a large request, and 429
    with Retry-After after too many wrong tokens. In a cluster, any pod answers for all of them. A
    camera's routes, shots and clips then answer 503 while the pod that may have them is silent. The
    routes below /api/v1/pods are for the pods themselves, and may change.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{bearer: []}, {basic: []}, {}]
paths:
  /:
    get:
      summary: The page. Without the token its status is 401, and it shows a form for that.
      responses:
        "200": {description: The page, content: {text/html: {}}}
        "401": {description: The page, content: {text/html: {}}}
  /openapi.yaml:
    get:
      summary: This description
      security: []
      responses:
        "200": {description: This description, content: {application/yaml: {}}}
  /healthz:
    get:
      summary: Whether the daemon works. A dead camera or receiver does not count.
      security: []
      responses:
        "200":
          description: It works.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        "503": {description: "An upload, a scan or a batch has hung for 30 s."}
  /readyz:
    get:
      summary: As /healthz, but a pod is ready only once it has joined its cluster.
      security: []
      responses:
        "200":
          description: It is ready.
          content:
            application/json:
              schema: {type: object, required: [status], properties: {status: {const: ok}}}
        "503": {description: "It has hung, or has not joined."}
  /metrics:
    get:
      summary: Metrics for Prometheus
      responses:
        "200": {description: The text format 0.0.4, content: {text/plain: {}}}
        "401": {$ref: "#/components/responses/error"}
  /api/v1/session:
    post:
      summary: Sets a cookie that stands for the token, for the page. It expires after 30 days.
      description: With frame_ancestors set, the reply's `session` is the same, for the header X-Session.
      responses:
        "200": {description: The cookie is set., content: {application/json: {schema: {type: object}}}}
        "401": {$ref: "#/components/responses/error"}
  /api/v1/cameras:
    get:
      summary: The daemon, its cameras and its outputs, as `facetrackd status --json` prints them
      description: In a cluster it has every configured camera, while `status` has the pod's own.
      responses:
        "200":
          description: The status
          content: {application/json: {schema: {$ref: "#/components/schemas/status"}}}
        "401": {$ref: "#/components/responses/error"}
  /api/v1/setup:
    get:
      summary: Whether outputs.http.edit is on. Without it, the routes that change a camera answer 403.
      responses:
        "200":
          description: The answer
          content:
            application/json:
              schema: {type: object, required: [edit], properties: {edit: {type: boolean}}}
        "401": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}:
    parameters: [{$ref: "#/components/parameters/camera"}]
    put:
      summary: Adds a camera, or changes an included one. 409 for a camera of the main file.
      security: [{bearer: []}, {basic: []}]
      requestBody:
        description: Some of a camera's keys, as http.md lists them. Others stay, and null removes one.
        required: true
        content: {application/json: {schema: {type: object}}}
      responses:
        "200": {description: It is changed., content: {application/json: {schema: {type: object}}}}
        "201": {description: It is added., content: {application/json: {schema: {type: object}}}}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "409": {$ref: "#/components/responses/error"}
        "500": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
    delete:
      summary: Removes an included camera. Its history stays.
      security: [{bearer: []}, {basic: []}]
      responses:
        "200": {description: It is gone., content: {application/json: {schema: {type: object}}}}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "409": {$ref: "#/components/responses/error"}
        "500": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}/enabled:
    parameters: [{$ref: "#/components/parameters/camera"}]
    put:
      summary: Switches any camera on or off, across restarts too
      security: [{bearer: []}, {basic: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: boolean}
                - {type: object, required: [enabled], properties: {enabled: {type: boolean}}}
      responses:
        "200": {description: It is switched., content: {application/json: {schema: {type: object}}}}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "409": {$ref: "#/components/responses/error"}
        "500": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}/shapes:
    parameters: [{$ref: "#/components/parameters/camera"}]
    get:
      summary: Its zones, lines and masks, as PUT takes them
      responses:
        "200":
          description: The shapes
          content: {application/json: {schema: {$ref: "#/components/schemas/shapes"}}}
        "401": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}/tracks:
    parameters: [{$ref: "#/components/parameters/camera"}]
    get:
      summary: The faces that are seen in the latest frame
      responses:
        "200":
          description: The tracks
          content: {application/json: {schema: {$ref: "#/components/schemas/tracks"}}}
        "401": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}/counts:
    parameters: [{$ref: "#/components/parameters/camera"}]
    get:
      summary: Counts of the moment, and totals, which a single host's history keeps across restarts
      responses:
        "200":
          description: The counts
          content: {application/json: {schema: {$ref: "#/components/schemas/counts"}}}
        "401": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}/frame.jpg:
    parameters:
      - $ref: "#/components/parameters/camera"
      - $ref: "#/components/parameters/width"
      - $ref: "#/components/parameters/overlay"
      - $ref: "#/components/parameters/heading"
      - $ref: "#/components/parameters/scanned"
    get:
      summary: The latest frame. 403 if the camera's pictures are none, and 503 while it gives none.
      responses:
        "200": {description: The picture, content: {image/jpeg: {}}}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/cameras/{camera}/live.mjpeg:
    parameters:
      - $ref: "#/components/parameters/camera"
      - $ref: "#/components/parameters/width"
      - $ref: "#/components/parameters/overlay"
      - $ref: "#/components/parameters/heading"
      - $ref: "#/components/parameters/scanned"
      - name: fps
        in: query
        description: The most frames a second
        schema: {type: integer, minimum: 1, maximum: 60, default: 10}
    get:
      summary: Live video. While the camera is offline, a picture that says so comes each second.
      responses:
        "200": {description: JPEG after JPEG, content: {multipart/x-mixed-replace: {}}}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/shots/{shot}.jpg:
    parameters:
      - {name: shot, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/pod"
    get:
      summary: A best shot, by the url of its event. 403 once its camera forbids shots, or is removed.
      responses:
        "200": {description: The picture, content: {image/jpeg: {}}}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/clips/{clip}.mp4:
    parameters:
      - {name: clip, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/pod"
    get:
      summary: A clip. 403 once its camera's pictures are not clear, or it is removed.
      parameters: [{name: Range, in: header, description: One range of bytes, schema: {type: string}}]
      responses:
        "200": {description: The video, content: {video/mp4: {}}}
        "206": {description: That range of it, content: {video/mp4: {}}}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "416": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/history/counts:
    get:
      summary: The rows of `facetrackd report`. 404 without outputs.history, as for its other routes.
      parameters:
        - {name: by, in: query, schema: {enum: [hour, day, week], default: day}}
        - $ref: "#/components/parameters/only_camera"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: Whole periods of up to about 50,000 rows in all, or as CSV all periods
          headers: {X-Missing-Pods: {$ref: "#/components/headers/missing_pods"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/report"}}
            text/csv: {}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/history/tracks:
    get:
      summary: Stored tracks, by the time at which they started, the newest first
      parameters:
        - $ref: "#/components/parameters/only_camera"
        - {name: zone, in: query, description: Only tracks that entered it, schema: {type: string}}
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/format"
        - {name: after, in: query, description: The `next` of the page before, schema: {type: string}}
        - name: limit
          in: query
          description: Without it, CSV has all tracks.
          schema: {type: integer, minimum: 1, maximum: 500, default: 50}
      responses:
        "200":
          description: One page
          headers: {X-Missing-Pods: {$ref: "#/components/headers/missing_pods"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/stored_tracks"}}
            text/csv: {}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/history/tracks/{track_uid}:
    parameters: [{name: track_uid, in: path, required: true, schema: {type: string}}]
    delete:
      summary: Deletes a track, its shots and the clips of its time. 409 while it is in view.
      security: [{bearer: []}, {basic: []}]
      responses:
        "200": {description: It is gone., content: {application/json: {schema: {type: object}}}}
        "401": {$ref: "#/components/responses/error"}
        "403": {$ref: "#/components/responses/error"}
        "404": {$ref: "#/components/responses/error"}
        "409": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
  /api/v1/events:
    get:
      summary: Server-sent events, each with an event's id as its id and its JSON as its data
      description: >-
        The last 10,000 events are kept in memory. If the id to resume from is not among them, or
        the client falls further behind, an event named gap comes, and then all that are kept.
        In a cluster, an id is a place among the events of all pods, at which any pod resumes. It may
        come in a message of its own, after several events. An event named missing_pods has an
        object with that list as its data, and comes whenever the list changes.
      parameters:
        - {name: Last-Event-ID, in: header, description: Resume after it, schema: {type: string}}
        - {name: last_event_id, in: query, description: The same, schema: {type: string}}
        - name: recent
          in: query
          description: Without an id, start so many events back
          schema: {type: integer, minimum: 0, maximum: 10000, default: 0}
        - {name: cameras, in: query, description: "Only these, with commas", schema: {type: string}}
        - {name: event_types, in: query, description: Likewise, schema: {type: string}}
      responses:
        "200": {description: The stream, content: {text/event-stream: {}}}
        "400": {$ref: "#/components/responses/error"}
        "401": {$ref: "#/components/responses/error"}
        "503": {$ref: "#/components/responses/error"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    basic: {type: http, scheme: basic, description: The token is the password of any user.}
  parameters:
    camera: {name: camera, in: path, required: true, schema: {type: string}}
    pod: {name: pod, in: query, description: "In a cluster, the pod to ask first", schema: {type: string}}
    only_camera: {name: camera, in: query, description: Only this one, schema: {type: string}}
    from:
      name: from
      in: query
      description: Such as 2026-12-25 or 2026-12-25T07:00, in the timezone unless it has an offset
      schema: {type: string}
    to: {name: to, in: query, description: The first moment left out, schema: {type: string}}
    timezone:
      name: timezone
      in: query
      description: An IANA name. The default is the host's zone.
      schema: {type: string}
    format: {name: format, in: query, schema: {enum: [json, csv], default: json}}
    width:
      name: width
      in: query
      description: A wider frame is scaled down to this.
      schema: {type: integer, minimum: 16, maximum: 16384}
    overlay:
      name: overlay
      in: query
      description: 0 leaves out the boxes, shapes and heading. Pixelated faces stay so.
      schema: {type: integer, enum: [0, 1], default: 1}
    heading:
      name: heading
      in: query
      description: 0 leaves out the title and the frame rate.
      schema: {type: integer, enum: [0, 1], default: 1}
    scanned:
      name: scanned
      in: query
      description: 1 tints the areas of the latest scan.
      schema: {type: integer, enum: [0, 1], default: 0}
  headers:
    missing_pods:
      description: With CSV from a cluster, the pods whose history it lacks, with commas between
      schema: {type: string}
  responses:
    error:
      description: The cause, in words
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties: {error: {type: string}, missing_pods: {$ref: "#/components/schemas/missing_pods"}}
  schemas:
    missing_pods:
      description: Only in a cluster. The pods whose part the answer lacks.
      type: array
      items: {type: object, required: [pod, cause], properties: {pod: {type: string}, cause: {type: string}}}
    size: {description: Width and height, type: array, items: {type: integer}, minItems: 2, maxItems: 2}
    points:
      description: Each is x and y, from 0 to 1.
      type: array
      items: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
    shapes:
      type: object
      required: [zones, lines, masks]
      properties:
        zones:
          type: object
          additionalProperties:
            type: object
            required: [points, min_dwell]
            properties: {points: {$ref: "#/components/schemas/points"}, min_dwell: {type: number}}
        lines: {type: object, additionalProperties: {$ref: "#/components/schemas/points"}}
        masks: {type: object, additionalProperties: {$ref: "#/components/schemas/points"}}
    status:
      type: object
      required: [instance, backend, uptime, reload_refused, cameras, outputs]
      properties:
        instance: {type: string}
        backend: {type: string}
        uptime: {type: number, description: Seconds}
        reload_refused: {type: string, description: "Why the last reload was refused, or empty"}
        pods:
          description: Only in a cluster. The pods that answered, with their own values of the fields above.
          type: array
          items: {type: object, required: [name, backend, uptime, reload_refused, outputs]}
        missing_pods: {$ref: "#/components/schemas/missing_pods"}
        cluster:
          description: Only in a cluster. The figures are the whole cluster's, as this pod sees it.
          type: object
          required: [name, pod, joined, trouble, pods, cameras, unowned, weight, capacity]
          properties:
            name: {type: string}
            pod: {type: string}
            joined: {type: boolean}
            trouble: {type: string, description: "With the API server, or empty"}
            pods: {type: integer}
            cameras: {type: integer, description: Those that are enabled}
            unowned: {type: integer}
            weight: {type: number}
            capacity: {type: number}
        cameras: {type: array, items: {$ref: "#/components/schemas/camera"}}
        outputs:
          type: array
          items:
            type: object
            required: [name, waiting, lost, trouble]
            properties:
              name: {type: string, description: "events, shots, clips, history, mqtt, kafka, webhook-NAME or restream-CAMERA"}
              waiting: {type: integer}
              lost: {type: integer}
              trouble: {type: string, description: Empty while it works}
    camera:
      type: object
      required: [name, title, enabled, included, source, state, cause, detail, frame_size, shown_size, decoder,
                 models, frame_rate, latency_ms, frames, dropped, scans, scanned_pictures, faces, pictures, counts]
      properties:
        name: {type: string}
        title: {type: string}
        enabled: {type: boolean}
        included: {type: boolean, description: "It is in the include folder, and so can be edited"}
        source: {type: string, description: Without its secrets}
        pod: {type: [string, "null"], description: "Only in a cluster. While it is null, the cause is no_owner."}
        state: {enum: [connecting, online, offline, unknown], description: "unknown has the cause pod_silent"}
        cause: {type: string, description: "A word for what is wrong, or empty"}
        detail: {type: string, description: The same for people}
        frame_size: {$ref: "#/components/schemas/size"}
        shown_size: {$ref: "#/components/schemas/size", description: "With square pixels, as views have it"}
        decoder: {enum: [nvdec, software]}
        models: {type: array, items: {type: string}}
        frame_rate: {type: number}
        latency_ms: {type: number}
        frames: {type: integer}
        dropped: {type: integer}
        scans: {type: integer}
        scanned_pictures: {type: number, description: "The share of the picture that each scan covered, added up"}
        faces: {type: integer, description: Seen in the latest frame and not static}
        pictures: {enum: [clear, pixelate, none]}
        counts: {$ref: "#/components/schemas/counts"}
    tracks:
      type: object
      required: [frame, stream_time, frame_size, tracks]
      properties:
        frame: {type: integer}
        stream_time: {type: number}
        frame_size: {$ref: "#/components/schemas/size"}
        tracks:
          type: array
          items:
            type: object
            required: [track, box, static]
            properties:
              track: {type: integer}
              box: {type: array, items: {type: integer}, minItems: 4, maxItems: 4}
              static: {type: boolean}
    report:
      type: object
      required: [by, timezone, next, rows]
      properties:
        by: {enum: [hour, day, week]}
        timezone: {type: [string, "null"]}
        next: {type: [string, "null"], description: The `from` of the next page}
        missing_pods: {$ref: "#/components/schemas/missing_pods"}
        rows:
          type: array
          items:
            type: object
            required: [period, camera, kind, name, direction, count, mean_dwell, blind_seconds]
            properties:
              period: {type: string, format: date-time, description: Its start}
              camera: {type: string}
              kind: {enum: [faces, line, zone]}
              name: {type: string}
              direction: {enum: ["", in, out]}
              count: {type: integer}
              mean_dwell: {type: [number, "null"], description: Seconds}
              blind_seconds: {type: integer}
    stored_tracks:
      type: object
      required: [next, tracks]
      properties:
        next: {type: [string, "null"], description: The `after` of the next page}
        missing_pods: {$ref: "#/components/schemas/missing_pods"}
        tracks:
          type: array
          items:
            type: object
            required: [track_uid, camera, started, duration, static, zones, lines, shot, quality, clip, file]
            properties:
              track_uid: {type: string}
              camera: {type: string}
              started: {type: string, format: date-time}
              duration: {type: [number, "null"], description: "Seconds, once it has ended"}
              static: {type: boolean}
              zones: {type: array, items: {type: string}}
              lines:
                type: array
                items:
                  type: object
                  required: [line, direction]
                  properties: {line: {type: string}, direction: {enum: [in, out]}}
              shot: {type: [string, "null"], description: The route of its best shot}
              quality: {type: [number, "null"]}
              clip: {type: [string, "null"], description: The route of the first clip of its time}
              clip_offset: {type: number, description: The second of the clip at which it starts}
              file: {type: [string, "null"], description: The recording that `scan` found it in}
              pod: {type: string, description: "Only in a cluster. The pod whose history has it."}
    counts:
      type: object
      required: [count, tracks, zones, lines]
      properties:
        count: {type: integer, description: Tracks that live and are not static}
        tracks: {type: integer, description: Tracks that have started}
        zones:
          type: object
          additionalProperties:
            type: object
            required: [count, entered, left, dwell, points]
            properties:
              count: {type: integer}
              entered: {type: integer}
              left: {type: integer}
              dwell: {type: number, description: The seconds of all who have left}
              points: {$ref: "#/components/schemas/points"}
        lines:
          type: object
          additionalProperties:
            type: object
            required: [in, out, points]
            properties:
              in: {type: integer}
              out: {type: integer}
              points: {$ref: "#/components/schemas/points"}
