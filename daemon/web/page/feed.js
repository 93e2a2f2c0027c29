// The latest events, each beside its track's best shot.

import { ask, byId, duration, element, inWords, routeOf, setText } from "./common.js";
import { missingPodsText } from "./pods.js";

const MOST_ROWS = 60;
const MOST_SHOTS = 1000;
/** A busy site has more events than anyone can read, so they are shown in batches. */
const SHOWING_INTERVAL = 300;

/** A sign and a sentence for each type. */
const WORDS = {
  track_started: (event) => ["+", `Face ${event.track} appeared`],
  track_ended: (event) => ["−", `Face ${event.track} is gone after ${duration(event.duration)}`],
  track_static: (event) => ["□", `Face ${event.track} ${event.static ? "is a fixture" : "moves again"}`],
  zone_entered: (event) => ["→", `Face ${event.track} entered ${event.zone}`],
  zone_left: (event) => ["←", `Face ${event.track} left ${event.zone} after ${duration(event.dwell)}`],
  line_crossed: (event) => ["↔", `Face ${event.track} crossed ${event.line}: ${event.direction}`],
  camera_online: () => ["●", "Camera online"],
  camera_offline: (event) => ["●", `Camera offline: ${inWords(event.reason)}`],
};

const feed = byId("feed");
const shots = new Map();
let titles = new Map();
let unshown = [];
let listening = null;
let lastId = "";

function rowFor(event) {
  const [sign, sentence] = WORDS[event.event_type](event);
  const row = element("li", "", event.event_type);
  row.track = event.track_uid;
  row.append(
    element("a", sign, "portrait"),
    element("span", sentence, "what"),
    element("span", titles.get(event.camera) ?? event.camera, "title"),
    element("time", new Date(event.time).toLocaleTimeString()));
  return row;
}

/** An image's own request could not carry a frame's session. */
async function showShot(portrait, route) {
  const reply = await ask(route);
  if (!reply.ok) return;
  const picture = await reply.blob();
  if (!portrait.isConnected || portrait.route !== route) return;
  URL.revokeObjectURL(portrait.href);
  const url = URL.createObjectURL(picture);
  Object.assign(portrait, { href: url, target: "_blank" })
    .replaceChildren(Object.assign(new Image(), { alt: "Best shot", src: url }));
}

function dropRow(row) {
  URL.revokeObjectURL(row.firstElementChild.href);
  row.remove();
}

function showBatch() {
  for (const event of unshown) feed.prepend(rowFor(event));
  unshown = [];
  while (feed.children.length > MOST_ROWS) dropRow(feed.lastElementChild);
  for (const row of feed.children) {
    const route = shots.get(row.track);
    const portrait = row.firstElementChild;
    if (route && portrait.route !== route) {
      portrait.route = route;
      showShot(portrait, route).catch(() => { /* The row keeps its sign. */ });
    }
  }
}

function hear(event) {
  if (event.event_type === "best_shot") {
    shots.set(event.track_uid, routeOf(event.url));
    if (shots.size > MOST_SHOTS) shots.delete(shots.keys().next().value);
  } else if (unshown.push(event) > MOST_ROWS) {
    unshown.shift();
  }
}

function readMessage(message) {
  const field = (name) => message.split("\n").find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
  lastId = field("id") ?? lastId;
  if (field("event") === "missing_pods") {
    setText(byId("feed-missing"), missingPodsText("Without the events of", JSON.parse(field("data")).missing_pods));
  } else if (field("data") && !field("event")) {
    hear(JSON.parse(field("data")));
  }
}

/** Reads the server-sent events until they end. EventSource could not send a frame's session. */
async function listen(query, signal) {
  const reply = await ask(`events?${query}`, { signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  setText(byId("feed-missing"), "");
  let unfinished = "";
  for (let piece; !(piece = await reader.read()).done;) {
    const messages = (unfinished + piece.value).split("\n\n");
    unfinished = messages.pop();
    messages.forEach(readMessage);
  }
}

/** For a track that has been deleted. */
export function forgetTrack(track) {
  shots.delete(track);
  for (const row of [...feed.children].filter((one) => one.track === track)) dropRow(row);
}

export function stopFeed() {
  listening?.abort();
  listening = null;
}

/** Call it whenever the daemon has answered. */
export function keepFeed(cameras) {
  titles = new Map(cameras.map(({ name, title }) => [name, title]));
  if (listening || document.hidden) return;
  const query = new URLSearchParams(lastId ? { last_event_id: lastId } : { recent: 2 * MOST_ROWS });
  query.set("event_types", [...Object.keys(WORDS), "best_shot"]);
  const { signal } = (listening = new AbortController());
  const end = () => signal.aborted || stopFeed();
  listen(query, signal).then(end, end);
}

// Tabs share the six connections, so one that is not seen gives its own up.
document.addEventListener("visibilitychange", () => document.hidden && stopFeed());
setInterval(showBatch, SHOWING_INTERVAL);
