// One camera, large.

import { byId, element, inWords, noticeFor, setChildren, setText } from "./common.js";
import { forget, show, showScannedAreas, solo } from "./screens.js";
import { showCameraTools } from "./setup.js";
import { startSketch } from "./sketch.js";

const dialog = byId("detail");
const stage = byId("stage");
const canvas = stage.querySelector("canvas");
let shownName = null;

function zoneInWords({ count, entered, left, dwell }) {
  const stay = left > 0 ? `, mean stay ${(dwell / left).toFixed(1)} s` : "";
  return `${count} now, ${entered} entered${stay}`;
}

function factsOf(camera) {
  const { zones, lines, count, tracks } = camera.counts;
  const [width, height] = camera.frame_size;
  return [
    ["State", camera.cause ? `${camera.state}: ${inWords(camera.cause)}` : camera.state],
    ["Cause", camera.detail],
    ["Pod", camera.pod],
    ["Faces", `${count} now, ${tracks} in all`],
    ...Object.entries(zones).map(([name, zone]) => [`Zone ${name}`, zoneInWords(zone)]),
    ...Object.entries(lines).map(([name, line]) => [`Line ${name}`, `${line.in} in, ${line.out} out`]),
    ["Video", width ? `${width}×${height}, ${camera.frame_rate} fps, ${camera.decoder}` : ""],
    ["Dropped", `${camera.dropped} of ${camera.frames + camera.dropped} frames`],
    ["Pictures", camera.pictures],
    ["Source", camera.source],
  ].filter(([, value]) => value);
}

function fill(camera) {
  const [width, height] = camera.shown_size[0] ? camera.shown_size : [16, 9];
  stage.style.setProperty("--shape", width / height);
  canvas.style.aspectRatio = width / height;
  setText(byId("detail-title"), camera.title);
  const cause = camera.enabled && camera.state !== "online" ? camera.detail : "";
  setText(stage.querySelector(".notice"), `${noticeFor(camera)}\n${cause}`.trim());
  showCameraTools(camera);
  setChildren(byId("facts"),
    factsOf(camera).flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  show(canvas, camera);
}

export function openDetail(camera) {
  shownName = camera.name;
  dialog.showModal();
  fill(camera);
  solo(canvas);
  startSketch(camera);
}

export function updateDetail(cameras) {
  const camera = cameras.find(({ name }) => name === shownName);
  if (camera) {
    fill(camera);
  } else if (dialog.open) {
    dialog.close();
  }
}

byId("show-scanned").addEventListener("change", ({ target }) => showScannedAreas(target.checked));
byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => {
  shownName = null;
  forget(canvas);
  solo(null);
});
