// Charts of the history's counts.

import { ChartCard } from "./chart_card.js";
import { attempt, byId, demand, element, historyQuery, setOptions, setText } from "./common.js";
import { missingPodsText } from "./pods.js";

const MOST_CHARTS = 24;
const MOST_PERIODS = 2000;
const MOST_ROWS = 1_500_000;
/** Of more cameras, the charts open with the first alone. */
const MOST_CAMERAS_AT_FIRST = 1024;
const REFRESH_INTERVAL = 30_000;
const formats = (...lines) => lines.map((parts) => new Intl.DateTimeFormat([], parts));
/** The usual seconds of each, and the lines of its label. */
const PERIODS = {
  hour: { length: 3600, label: formats({ timeStyle: "short" }, { day: "numeric", month: "short" }) },
  day: { length: 86_400, label: formats({ weekday: "short" }, { day: "numeric", month: "short" }) },
  week: { length: 604_800, label: formats({ day: "numeric", month: "short" }, { year: "numeric" }) },
};

const fields = byId("counts-form").elements;
let cards = new Map();
let titles = new Map();
let lastAsked = 0;
let askedAt = -Infinity;

const titleOf = (name) => titles.get(name) ?? name;
const distinct = (rows, column) => [...new Set(rows.map((row) => row[column]))];

/** As a date field holds it, some days on. */
function dayAfter(date, days) {
  return new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate() + days)).toISOString().slice(0, 10);
}

function query(more) {
  const { camera, by, from, to } = fields;
  const end = to.value && dayAfter(new Date(`${to.value}T12:00`), 1);
  return historyQuery({ camera: camera.value, by: by.value, from: from.value, to: end, ...more });
}

async function fetchRows() {
  const parameters = query();
  let rows = [];
  const missing = [];
  for (;;) {
    const page = await (await demand(`history/counts?${parameters}`)).json();
    rows = rows.concat(page.rows);
    missing.push(...page.missing_pods ?? []);
    if (rows.length > MOST_ROWS) throw new Error("That is too much to draw. Choose a camera or fewer days, or download the CSV.");
    if (distinct(rows, "period").length > MOST_PERIODS) {
      throw new Error(`A chart has up to ${MOST_PERIODS} bars. Choose fewer days, or download the CSV.`);
    }
    if (!page.next) return { rows, missing };
    parameters.set("from", page.next);
  }
}

/** The rows of each chart: one for the faces of all cameras together, and one for each line and zone. */
function rowsByChart(rows) {
  const charts = new Map();
  for (const row of rows) {
    const key = row.kind === "faces" ? row.kind : `${row.camera} ${row.kind} ${row.name}`;
    if (!charts.has(key)) charts.set(key, []);
    charts.get(key).push(row);
  }
  return [...charts];
}

function chartOf(rows) {
  const [{ camera, kind, name }] = rows;
  const { length, label } = PERIODS[fields.by.value];
  const starts = new Map(distinct(rows, "period").map((start, index) => [start, index]));
  const labels = [...starts.keys()].map((start) => label.map((format) => format.format(new Date(start))));
  const cameras = distinct(rows, "camera").length;
  const series = {};
  const periods = labels.map(() => ({ blind: [], blindShare: 0 }));
  for (const row of rows) {
    const index = starts.get(row.period);
    const period = periods[index];
    (series[row.direction] ??= labels.map(() => 0))[index] += row.count;
    if (cameras === 1) period.stay = row.mean_dwell;
    // A line has a row for each direction, and both give the camera's blind time.
    if (row.blind_seconds > 0 && row.direction !== "out") {
      period.blind.push([titleOf(row.camera), row.blind_seconds]);
      const elapsed = Math.max(1, (Date.now() - new Date(row.period)) / 1000);
      period.blindShare += row.blind_seconds / Math.min(length, elapsed) / cameras;
    }
  }
  const title = { faces: "Faces", line: `Line ${name}`, zone: `Zone ${name}` }[kind];
  return { title, subtitle: cameras === 1 ? titleOf(camera) : `${cameras} cameras`, labels, series, periods };
}

const showMissing = (pods) => setText(byId("counts-missing"), missingPodsText("These counts lack the history of", pods));

function showRows({ rows = [], missing = [], problem = "" }) {
  const charts = rowsByChart(rows);
  const shown = charts.slice(0, MOST_CHARTS);
  if (shown.map(([key]) => key).join() !== [...cards.keys()].join()) {
    cards.forEach((card) => card.remove());
    cards = new Map(shown.map(([key]) => [key, new ChartCard(byId("charts"), key)]));
  }
  for (const [key, own] of shown) cards.get(key).show(chartOf(own));
  setText(byId("counts-error"), problem);
  showMissing(missing);
  setText(byId("counts-note"), charts.length > MOST_CHARTS ? "Choose a camera to see the rest."
    : charts.length === 0 && !problem ? "Nothing was recorded in that time." : "");
}

async function load() {
  const number = ++lastAsked;
  askedAt = performance.now();
  try {
    const [report] = await Promise.all([fetchRows(), import("./chart.min.js")]);
    if (number === lastAsked) showRows(report);
  } catch (error) {
    if (number === lastAsked) showRows({ problem: error.message });
  }
}

/** Call it each second while the charts can be seen. */
export function updateCounts(cameras, hasJustOpened) {
  titles = new Map(cameras.map(({ name, title }) => [name, title]));
  setOptions(fields.camera, [...titles]);
  if (lastAsked === 0 && cameras.length > MOST_CAMERAS_AT_FIRST) fields.camera.value = cameras[0].name;
  if (hasJustOpened || performance.now() - askedAt > REFRESH_INTERVAL) load();
}

/** A link could not carry a frame's session. */
async function download() {
  const reply = await demand(`history/counts?${query({ format: "csv" })}`);
  const file = await reply.blob().catch(() => {
    throw new Error("The table broke off. Try again.");
  });
  const missing = reply.headers.get("X-Missing-Pods")?.split(", ");
  if (missing) showMissing(missing.map((pod) => ({ pod })));
  const link = Object.assign(element("a"), { href: URL.createObjectURL(file), download: "counts.csv" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

fields.from.value = dayAfter(new Date(), -6);
byId("counts-form").addEventListener("change", load);
byId("csv").addEventListener("click", () => attempt(byId("csv"), byId("counts-error"), download));
