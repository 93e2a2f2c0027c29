// The history's tracks, each with its best shot and its clip.

import {
  attempt, byId, demand, duration, element, historyQuery, onConfirmedClick, routeOf, setOptions, setText,
} from "./common.js";
import { forgetTrack } from "./feed.js";
import { missingPodsText, onPodOf } from "./pods.js";

const PAGE = 48;
/** The seconds of a clip that are played before the track appears. */
const LEAD_IN = 2;
const fields = byId("gallery-form").elements;
const list = byId("tracks");
const dialog = byId("track");
const video = byId("clip");
let cameras = [];
let filters = null;
let next = null;
let missingPods = [];
let opened = null;

const titleOf = (name) => cameras.find((camera) => camera.name === name)?.title ?? name;
const timeOf = (track) => new Date(track.started).toLocaleString([], { dateStyle: "short", timeStyle: "medium" });

/** An image's own request could not carry a frame's session. */
async function showShot(card) {
  const picture = await (await demand(onPodOf(card.track, routeOf(card.track.shot)))).blob();
  if (!card.isConnected) return;
  card.shot = URL.createObjectURL(picture);
  card.firstElementChild.replaceChildren(Object.assign(new Image(), { alt: "Best shot", src: card.shot }));
  if (opened === card) Object.assign(byId("shot"), { src: card.shot, hidden: false });
}

function drop(card) {
  URL.revokeObjectURL(card.shot);
  card.remove();
}

function addCard(track) {
  const card = Object.assign(element("button", "", "track card"), { track });
  card.append(
    element("span", "No shot", "portrait"),
    element("span", titleOf(track.camera), "title"),
    element("time", timeOf(track)));
  if (track.clip) card.append(element("span", "Clip", "badge"));
  card.addEventListener("click", () => openTrack(card));
  list.append(card);
  if (track.shot) showShot(card).catch(() => { /* It has been deleted since. */ });
}

function showMissing(pods) {
  missingPods = pods;
  setText(byId("gallery-missing"), missingPodsText("The gallery lacks the tracks of", pods));
}

async function loadPage(after) {
  const asked = filters;
  const page = await (await demand(`history/tracks?${historyQuery({ ...asked, limit: PAGE, after })}`)).json();
  if (asked !== filters) return;
  page.tracks.forEach(addCard);
  next = page.next;
  showMissing([...missingPods, ...page.missing_pods ?? []]);
  byId("more").hidden = !next;
  setText(byId("gallery-note"), list.children.length === 0 ? "No track fits." : "");
}

function showChoices() {
  setOptions(fields.camera, cameras.map(({ name, title }) => [name, title]));
  const chosen = cameras.filter(({ name }) => [name, ""].includes(fields.camera.value));
  const zones = new Set(chosen.flatMap(({ counts }) => Object.keys(counts.zones)));
  setOptions(fields.zone, [...zones].map((zone) => [zone, zone]));
}

function load() {
  showChoices();
  filters = Object.fromEntries(new FormData(byId("gallery-form")));
  [...list.children].forEach(drop);
  byId("more").hidden = true;
  showMissing([]);
  setText(byId("gallery-note"), "");
  attempt(byId("refresh"), byId("gallery-error"), loadPage);
}

/** Call it each second while the gallery can be seen. */
export function updateGallery(all, hasJustOpened) {
  cameras = all;
  if (hasJustOpened) load();
  else showChoices();
}

async function playClip(card) {
  const route = onPodOf(card.track, routeOf(card.track.clip));
  // A frame has no cookie, so there the clip is fetched whole.
  const url = window.top === window
    ? `api/v1/${route}` : URL.createObjectURL(await (await demand(route)).blob());
  if (opened !== card) return URL.revokeObjectURL(url);
  Object.assign(video, { src: `${url}#t=${Math.max(0, card.track.clip_offset - LEAD_IN)}`, hidden: false });
  Object.assign(byId("download"), { href: url, download: card.track.clip.split("/").pop(), hidden: false });
}

function factsOf(track) {
  return [
    ["Camera", titleOf(track.camera)],
    ["Seen", timeOf(track)],
    ["For", track.duration === null ? "" : duration(track.duration)],
    ["Zones", track.zones.join(", ")],
    ["Lines", track.lines.map(({ line, direction }) => `${line}: ${direction}`).join(", ")],
    ["Recording", track.file],
    ["Clip", track.clip ? "" : "none"],
  ].filter(([, value]) => value);
}

function clearDialog() {
  opened = null;
  URL.revokeObjectURL(byId("download").href);
  for (const id of ["shot", "clip", "download"]) byId(id).hidden = true;
  video.removeAttribute("src");
  video.load();
  setText(byId("track-error"), "");
}

function openTrack(card) {
  const { track, shot } = card;
  clearDialog();
  opened = card;
  setText(byId("track-title"), titleOf(track.camera));
  byId("track-facts").replaceChildren(
    ...factsOf(track).flatMap(([name, value]) => [element("dt", name), element("dd", value)]));
  if (shot) Object.assign(byId("shot"), { src: shot, hidden: false });
  dialog.showModal();
  if (track.clip) playClip(card).catch((error) => setText(byId("track-error"), error.message));
}

video.addEventListener("error", () => {
  video.hidden = true;
  setText(byId("track-error"), "This browser cannot play the clip, or it has been deleted.");
});
dialog.addEventListener("close", () => dialog.open || clearDialog());
byId("close-track").addEventListener("click", () => dialog.close());
onConfirmedClick(byId("delete"), "Really, with its shots and clips?", () =>
  attempt(byId("delete"), byId("track-error"), async () => {
    const card = opened;
    await demand(`history/tracks/${encodeURIComponent(card.track.track_uid)}`, { method: "DELETE" });
    dialog.close();
    drop(card);
    forgetTrack(card.track.track_uid);
    // Its clip may have been that of other tracks too.
    for (const other of list.children) {
      if (other.track.clip === card.track.clip) {
        other.track.clip = null;
        other.querySelector(".badge")?.remove();
      }
    }
  }));
byId("gallery-form").addEventListener("change", load);
byId("refresh").addEventListener("click", load);
byId("more").addEventListener("click", () => attempt(byId("more"), byId("gallery-error"), () => loadPage(next)));
