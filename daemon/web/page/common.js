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

/** The header keeps the browser's own password form away. */
export function ask(route, { method = "GET", headers = {} } = {}) {
  return fetch(`api/v1/${route}`, {
    method,
    headers: { "X-Requested-With": "page", ...headers },
    signal: AbortSignal.timeout(8000),
  });
}

/** What stands in place of a camera's picture, if anything does. */
export function noticeFor(camera) {
  if (camera.state === "connecting") return "Connecting…";
  if (camera.state !== "online") return "Offline";
  return camera.pictures === "none" ? "Pictures are switched off" : "";
}
