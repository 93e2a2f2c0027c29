// What the page says about the pods of a cluster.

const MOST_NAMED = 5;

function listed(texts) {
  const others = texts.length - MOST_NAMED;
  return texts.slice(0, MOST_NAMED).join(", ") + (others > 0 ? ` and ${others} more` : "");
}

/** A sentence that starts with `what`, or nothing if no pod is missing. */
export function missingPodsText(what, missing = []) {
  const causes = new Map(missing.map(({ pod, cause }) => [pod, cause ? `${pod} (${cause})` : pod]));
  return causes.size > 0 ? `${what} ${listed([...causes.values()])}.` : "";
}

/** `alertsOf` gives one pod's. Those that several pods have are shown once. */
export function clusterAlerts({ cluster, pods, missing_pods: missing }, alertsOf) {
  const podsByAlert = new Map();
  for (const pod of pods) {
    for (const alert of alertsOf(pod)) podsByAlert.set(alert, [...podsByAlert.get(alert) ?? [], pod.name]);
  }
  const alerts = [...podsByAlert].map(([alert, names]) => `${listed(names)}: ${alert}`);
  return [
    missingPodsText("No answer from", missing),
    cluster.trouble && `${cluster.pod}: ${cluster.trouble}`,
    cluster.unowned > 0 && `Cameras that no pod runs: ${cluster.unowned}`,
    ...alerts.slice(0, MOST_NAMED),
    alerts.length > MOST_NAMED && `And ${alerts.length - MOST_NAMED} more such faults.`,
  ].filter(Boolean);
}

/** The pod that has a track's picture is then asked before the others. */
export const onPodOf = (track, route) => track.pod ? `${route}?pod=${track.pod}` : route;
