// Drawing a zone or a line on the picture, to get its YAML.

import { byId, setText } from "./common.js";

const KINDS = {
  zone: { least: 3, most: 256, hint: "Click each corner on the picture. Drag one to move it." },
  line: { least: 2, most: 2, hint: "Click both ends. The arrow shows which way counts as in." },
};
const GRIP = 16;
const ARROW = 36;

const sketch = byId("sketch");
const nameField = byId("shape-name");
let camera = null;
let kind = null;
let points = [];
let dragged = -1;

/** Unquoted, YAML would take these for something other than a name. */
const asKey = (name) => (/^([^a-z]|(null|true|false|yes|no|on|off)$)/i.test(name) ? `"${name}"` : name);

function yaml() {
  const name = nameField.value.replace(/[^A-Za-z0-9_-]/g, "_") || kind;
  const list = points.map(([x, y]) => `[${x}, ${y}]`).join(", ");
  return `cameras:\n  ${asKey(camera.name)}:\n    ${kind}s:\n      ${asKey(name)}: [${list}]\n`;
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function inPixels() {
  const { width, height } = sketch.getBoundingClientRect();
  return points.map(([x, y]) => [x * width, y * height]);
}

function drawArrow(ends) {
  const arrow = sketch.querySelector("line");
  arrow.style.display = ends ? "" : "none";
  if (!ends) return;
  const [[fromX, fromY], [toX, toY]] = ends;
  const scale = ARROW / Math.hypot(toX - fromX, toY - fromY);
  const [x1, y1] = [(fromX + toX) / 2, (fromY + toY) / 2];
  setAttributes(arrow, { x1, y1, x2: x1 + (toY - fromY) * scale, y2: y1 - (toX - fromX) * scale });
}

function render() {
  const pixels = inPixels();
  const isComplete = kind !== null && new Set(points.map(String)).size >= KINDS[kind].least;
  sketch.classList.toggle("drawing", kind !== null);
  sketch.querySelector("polygon").setAttribute("points", pixels.join(" "));
  sketch.querySelector("g").replaceChildren(...pixels.map(([cx, cy]) =>
    setAttributes(document.createElementNS(sketch.namespaceURI, "circle"), { cx, cy, r: 7 })));
  drawArrow(isComplete && kind === "line" ? pixels : null);
  for (const one of Object.keys(KINDS)) byId(`draw-${one}`).setAttribute("aria-pressed", one === kind);
  byId("undo").disabled = points.length === 0;
  byId("result").hidden = !isComplete;
  setText(byId("yaml"), isComplete ? yaml() : "");
  setText(byId("copy"), "Copy YAML");
  setText(byId("hint"), isComplete
    ? "Merge this into the camera's section of the configuration, and reload the daemon."
    : KINDS[kind]?.hint ?? "A zone counts faces and their stays; a line counts crossings.");
}

function choose(next) {
  kind = next;
  points = [];
  if (kind) {
    let number = 1;
    while (`${kind}${number}` in camera.counts[`${kind}s`]) ++number;
    nameField.value = `${kind}${number}`;
  }
  render();
}

export function startSketch(shown) {
  camera = shown;
  choose(null);
}

function placeOf({ clientX, clientY }) {
  const { left, top, width, height } = sketch.getBoundingClientRect();
  const share = (offset, length) => Math.round(1000 * Math.min(Math.max(offset / length, 0), 1)) / 1000;
  return [share(clientX - left, width), share(clientY - top, height)];
}

sketch.addEventListener("pointerdown", (event) => {
  if (!kind || event.button !== 0) return;
  const { left, top } = sketch.getBoundingClientRect();
  dragged = inPixels().findIndex(
    ([x, y]) => Math.hypot(left + x - event.clientX, top + y - event.clientY) < GRIP);
  if (dragged < 0 && points.length < KINDS[kind].most) dragged = points.push(placeOf(event)) - 1;
  sketch.setPointerCapture(event.pointerId);
  render();
});
sketch.addEventListener("pointermove", (event) => {
  if (dragged < 0) return;
  points[dragged] = placeOf(event);
  render();
});
for (const type of ["pointerup", "pointercancel"]) {
  sketch.addEventListener(type, () => { dragged = -1; });
}
for (const one of Object.keys(KINDS)) {
  byId(`draw-${one}`).addEventListener("click", () => choose(kind === one ? null : one));
}
byId("undo").addEventListener("click", () => {
  points.pop();
  render();
});
byId("copy").addEventListener("click", () => {
  // The newer clipboard interface is missing from a page that comes without TLS.
  getSelection().selectAllChildren(byId("yaml"));
  setText(byId("copy"), document.execCommand("copy") ? "Copied" : "Selected; now copy it");
});
nameField.addEventListener("input", render);
new ResizeObserver(render).observe(byId("stage"));
