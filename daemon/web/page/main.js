// Asks for the daemon's status each second, and for the token when it is needed.

import { ask, byId, element, keepSession, pause, setChildren, setText } from "./common.js";
import { updateCounts } from "./counts.js";
import { openDetail, updateDetail } from "./detail.js";
import { keepFeed, stopFeed } from "./feed.js";
import { updateGallery } from "./gallery.js";
import { updateGrid } from "./grid.js";
import { clusterAlerts } from "./pods.js";
import { updateSetup } from "./setup.js";

const STATUS_INTERVAL = 1000;
/** The status of more cameras is asked for less often. */
const CAMERAS_PER_INTERVAL = 2000;
let lastAsked = 0;
let lastShown = 0;
/** Null until the page is signed in. */
let knownCameras = null;

function showAlerts(texts) {
  setChildren(byId("alerts"), texts.map((text) => element("p", text)));
}

/** The one that the address names. */
function showView() {
  const updates = { live: null, counts: updateCounts, gallery: updateGallery };
  const wanted = Object.hasOwn(updates, location.hash.slice(1)) ? location.hash.slice(1) : "live";
  for (const [name, update] of Object.entries(updates)) {
    const view = byId(`${name}-view`);
    const wasHidden = view.hidden;
    view.hidden = name !== wanted || !knownCameras;
    byId(`${name}-tab`).setAttribute("aria-current", name === wanted);
    if (!view.hidden) update?.(knownCameras, wasHidden);
  }
}

function showCameras(cameras, isSignedIn) {
  knownCameras = isSignedIn ? cameras : null;
  byId("login").hidden = isSignedIn;
  byId("tabs").hidden = byId("summary").hidden = !isSignedIn;
  showView();
  updateGrid(cameras);
  updateDetail(cameras);
}

function alertsOf({ outputs, reload_refused: refusal }) {
  return [
    ...(refusal ? [`The last reload was refused:\n${refusal}`] : []),
    ...outputs.filter(({ trouble }) => trouble).map(({ name, trouble, waiting }) =>
      `The output ${name} fails, with ${waiting} waiting: ${trouble}`),
  ];
}

function showStatus(status) {
  const { cameras, cluster } = status;
  const name = cluster?.name ?? status.instance;
  const online = cameras.filter(({ state }) => state === "online");
  document.title = `${name} · facetrackd`;
  setText(byId("instance"), cluster ? `${name}, through ${cluster.pod}` : name);
  setText(byId("online"), `${online.length}/${cameras.length}`);
  setText(byId("faces"), `${cameras.reduce((sum, { counts }) => sum + counts.count, 0)}`);
  showAlerts(cluster ? clusterAlerts(status, alertsOf) : alertsOf(status));
  showCameras(cameras, true);
  keepFeed(cameras);
}

async function refresh() {
  const number = ++lastAsked;
  const reply = await ask("cameras").catch(() => null);
  const status = reply?.ok ? await reply.json().catch(() => null) : null;
  if (status) await updateSetup(status.cameras);
  // A refusal from before signing in can arrive after it.
  if (number < lastShown) return;
  lastShown = number;
  document.body.classList.toggle("stale", !status);
  if (status) {
    showStatus(status);
  } else if (reply?.status === 401 || reply?.status === 429) {
    stopFeed();
    showAlerts([]);
    showCameras([], false);
  } else {
    showAlerts(["The daemon does not answer. Trying again…"]);
  }
}

async function signIn(token) {
  try {
    const headers = { Authorization: `Bearer ${token}` };
    const reply = await ask("session", { method: "POST", headers });
    if (reply.status === 401) return "That is not the token.";
    const { session = "", error = "" } = await reply.json();
    if (reply.ok) keepSession(session);
    return error;
  } catch {
    return "The token could not be sent.";
  }
}

byId("login").addEventListener("submit", async (event) => {
  event.preventDefault();
  setText(byId("login-error"), await signIn(byId("token").value.trim()));
  byId("token").value = "";
  await refresh();
});

window.addEventListener("hashchange", showView);
document.addEventListener("edited", async ({ detail: added }) => {
  await refresh();
  const camera = knownCameras?.find(({ name }) => name === added);
  if (camera) openDetail(camera);
});

for (; ; await pause(STATUS_INTERVAL * Math.max(1, (knownCameras?.length ?? 0) / CAMERAS_PER_INTERVAL))) {
  if (!document.hidden) await refresh();
}
