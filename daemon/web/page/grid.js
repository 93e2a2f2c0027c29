// A tile for each camera that fits the filter.

import { byId, element, inWords, noticeFor, setChildren, setText } from "./common.js";
import { openDetail } from "./detail.js";
import { forget, show } from "./screens.js";

const MANY_CAMERAS = 10;
const TILES_AT_ONCE = 240;
const tiles = new Map();
let allCameras = [];
let mostTiles = TILES_AT_ONCE;

function newTile(name) {
  const tile = byId("tile").content.firstElementChild.cloneNode(true);
  tile.dataset.camera = name;
  tile.addEventListener("click", () => openDetail(tile.camera));
  tiles.set(name, tile);
  return tile;
}

function chipsFor({ state, cause, counts, enabled, pod }) {
  const chip = (text, isActive) => element("span", text, isActive ? "active" : "");
  const chips = cause && enabled ? [element("span", inWords(cause), "trouble")] : [];
  if (state === "online") {
    chips.push(chip(`${counts.count} ${counts.count === 1 ? "face" : "faces"}`, counts.count > 0));
  }
  for (const [name, zone] of Object.entries(counts.zones)) {
    chips.push(chip(`${name}: ${zone.count}`, zone.count > 0));
  }
  for (const [name, line] of Object.entries(counts.lines)) {
    chips.push(chip(`${name}: ${line.in} in, ${line.out} out`, false));
  }
  return pod ? [...chips, element("span", pod, "pod")] : chips;
}

function fill(tile, camera) {
  const part = (selector) => tile.querySelector(selector);
  Object.assign(tile, { camera, title: camera.detail });
  tile.dataset.state = camera.enabled ? camera.state : "off";
  tile.classList.toggle("troubled", camera.cause !== "");
  setText(part(".title"), camera.title);
  setText(part(".rate"), camera.state === "online" ? `${Math.round(camera.frame_rate)} fps` : "");
  setText(part(".notice"), noticeFor(camera));
  setChildren(part(".chips"), chipsFor(camera));
  show(part("canvas"), camera);
}

function showTiles() {
  const wanted = byId("search").value.trim().toLowerCase();
  const fitting = allCameras.filter(({ name, title, state, cause, pod }) =>
    `${name} ${title} ${state} ${inWords(cause)} ${pod ?? ""}`.toLowerCase().includes(wanted));
  const cameras = fitting.slice(0, mostTiles);
  const grid = byId("grid");
  const names = new Set(cameras.map((camera) => camera.name));
  for (const [name, tile] of tiles) {
    if (!names.has(name)) {
      forget(tile.querySelector("canvas"));
      tile.remove();
      tiles.delete(name);
    }
  }
  cameras.forEach((camera, index) => {
    const tile = tiles.get(camera.name) ?? newTile(camera.name);
    if (grid.children[index] !== tile) grid.insertBefore(tile, grid.children[index] ?? null);
    fill(tile, camera);
  });
  grid.classList.toggle("many", allCameras.length >= MANY_CAMERAS);
  byId("more-tiles").hidden = cameras.length === fitting.length;
  setText(byId("more-tiles"), `Show more than ${cameras.length} of ${fitting.length}`);
}

export function updateGrid(cameras) {
  allCameras = cameras;
  showTiles();
}

byId("more-tiles").addEventListener("click", () => {
  mostTiles += TILES_AT_ONCE;
  showTiles();
});
byId("search").addEventListener("input", () => {
  mostTiles = TILES_AT_ONCE;
  showTiles();
});
