// Text reaches the page only through textContent, so no title is ever taken for markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Leaves unchanged text alone, so that a selection in it stays. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function setChildren(node, children) {
  const isSame = children.length === node.children.length &&
    children.every((child, index) => child.isEqualNode(node.children[index]));
  if (!isSame) node.replaceChildren(...children);
}

export const inWords = (word) => word.replaceAll("_", " ");

export const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

// In a frame within another site, browsers send no cookie, and some allow no storage either.
const SESSION_KEY = `facetrackd ${location.pathname}`;
let session = "";
try {
  session = localStorage.getItem(SESSION_KEY) ?? "";
} catch { /* The token is then asked for at each visit. */ }

/** Outside a frame the cookie does this, out of reach of scripts. */
export function keepSession(text) {
  if (window.top === window) return;
  session = text;
  try {
    localStorage.setItem(SESSION_KEY, text);
  } catch { /* As above. */ }
}

/** X-Requested-With keeps the browser's own password form away. */
export function ask(route, { method = "GET", headers = {}, body, signal = AbortSignal.timeout(8000) } = {}) {
  return fetch(`api/v1/${route}`, {
    method,
    headers: { "X-Requested-With": "page", ...(session && { "X-Session": session }), ...headers },
    body,
    signal,
  });
}

/** What stands in place of a camera's picture, if anything does. */
export function noticeFor(camera) {
  if (!camera.enabled) return "Switched off";
  if (camera.cause === "pod_silent") return "Its pod does not answer";
  if (camera.cause === "no_owner") return "No pod runs it";
  if (camera.state === "connecting") return "Connecting…";
  if (camera.state !== "online") return "Offline";
  return camera.pictures === "none" ? "Pictures are switched off" : "";
}

/** Gives the reply if it is a success, and else throws an Error with the daemon's reason. */
export async function demand(route, options = {}) {
  const reply = await ask(route, { signal: AbortSignal.timeout(60_000), ...options }).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  if (reply.ok) return reply;
  const { error = reply.statusText } = await reply.json().catch(() => ({}));
  // The lines of a file that was never written would only confuse.
  throw new Error(reply.status === 400 ? error.replace(/^.*?:\d+: cameras\.[\w-]+[.:] ?/gm, "") : error);
}

/** The route within one of the daemon's own URLs. */
export const routeOf = (url) => url.replace("/api/v1/", "");

/** Runs the action with the button disabled, and shows in `place` why it failed. */
export async function attempt(button, place, action) {
  button.disabled = true;
  setText(place, "");
  try {
    await action();
  } catch (error) {
    setText(place, error.message);
  }
  button.disabled = false;
}

/** The action needs a second click. A frame may not be allowed to call confirm(). */
export function onConfirmedClick(button, question, action) {
  const label = button.textContent;
  button.addEventListener("click", ({ detail: clicks }) => {
    const isConfirmed = button.textContent === question && clicks < 2;
    setText(button, isConfirmed ? label : question);
    if (isConfirmed) action();
  });
  button.addEventListener("blur", () => setText(button, label));
}

/** Keeps the first option, which stands for all, and the choice. `choices` has values and labels. */
export function setOptions(select, choices) {
  const chosen = select.value;
  const options = choices.map(([value, label]) => new Option(label, value));
  setChildren(select, [select.options[0], ...options]);
  if (select.value !== chosen) select.value = choices.some(([value]) => value === chosen) ? chosen : "";
}

/** Without the empty ones, and with the browser's time zone. */
export function historyQuery(parameters) {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return new URLSearchParams(
    Object.entries({ ...parameters, timezone: timeZone }).filter(([, value]) => value));
}

export function duration(seconds) {
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
