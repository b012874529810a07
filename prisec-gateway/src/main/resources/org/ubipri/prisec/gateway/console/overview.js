// The fleet at a glance: live traffic by cipher, refusals by cause, and the replicas.
import { Problem, api, poll, request } from "./api.js";
import { describeCause } from "./causes.js";
import { axisStyle, chart, cipherLabel, colourName } from "./charts.js";
import { h, update } from "./dom.js";
import { eventList } from "./events.js";
import { capital, count, counted, rate } from "./format.js";
import { colour } from "./theme.js";
import { Traffic, merged, sum } from "./traffic.js";
import { badge, bar, card, empty, failure, heading, muted, name, notice, table, tile, when } from "./widgets.js";

/** @import { Events, Exceptions, Readiness, Replica, Visit } from "./types.js" */
/** @import { Figures } from "./traffic.js" */

const POLL_MS = 2000;
const SHORTEST_AXIS_MS = 60_000;
const STATUS_TONES = /** @type {const} */ ({ serving: "good", failing: "bad", silent: "warn", stopped: "plain" });

/** Outlives the page, so that its chart is still there on coming back. */
const traffic = new Traffic();

/**
 * @param {Replica[]} replicas
 * @param {"requests" | "refusals"} kind
 * @returns {[string, number][]} those that have happened, the most frequent first
 */
function totals(replicas, kind) {
  return [...merged(replicas.map((replica) => Object.entries(replica[kind])))]
    .filter(([, total]) => total > 0)
    .sort((a, b) => b[1] - a[1]);
}

/**
 * @param {Figures | undefined} figures
 * @param {string} [key] by default all together
 */
function rateIn(figures, key) {
  if (!figures) return "–";
  return rate(key === undefined ? sum(figures.values()) : (figures.get(key) ?? 0));
}

/**
 * @param {Replica[]} replicas
 * @param {Readiness | null} readiness
 */
function tiles(replicas, readiness) {
  const expected = replicas.filter(({ status }) => status !== "stopped");
  const serving = expected.filter(({ status }) => status === "serving").length;
  const isWhole = serving === expected.length && serving > 0;
  /** @param {"requests" | "refusals"} kind */
  const sinceStart = (kind) => `${count(sum(totals(replicas, kind).map(([, total]) => total)))} since start`;
  return [
    tile("Requests a second", rateIn(traffic.latest?.requests), sinceStart("requests")),
    tile("Refusals a second", rateIn(traffic.latest?.refusals), sinceStart("refusals")),
    tile("Devices", readiness ? count(readiness.devices) : "–", readiness && `Policy ${readiness.policy}`),
    tile(
      "Replicas serving",
      `${serving} of ${expected.length}`,
      isWhole ? "All is well" : "See the replicas below",
      isWhole ? "good" : "bad",
    ),
  ];
}

/**
 * @param {string[]} ciphers
 * @returns {import("./charts.js").Option}
 */
function trafficOption(ciphers) {
  const { history } = traffic;
  const now = history[history.length - 1].time;
  // A rate is of the step that ends at its time, and a line needs the start of its first step too.
  const points = history.map(({ time, rates }, index) => ({ time, rates: rates ?? history[index + 1]?.rates }));
  const axis = axisStyle();
  return {
    xAxis: {
      ...axis,
      type: "time",
      min: Math.min(history[0].time, now - SHORTEST_AXIS_MS),
      max: now,
      splitNumber: 4,
      splitLine: { show: false },
      axisLabel: { ...axis.axisLabel, formatter: "{HH}:{mm}:{ss}" },
    },
    yAxis: { ...axis, type: "value", splitNumber: 4, minInterval: 1 },
    tooltip: { valueFormatter: (value) => (typeof value === "number" ? `${rate(value)}/s` : "–") },
    series: ciphers.toSorted().map((cipher) => ({
      type: "line",
      name: cipher,
      stack: "requests",
      showSymbol: false,
      color: colour(colourName(cipher)),
      lineStyle: { width: 1 },
      areaStyle: { opacity: 0.8 },
      data: points.map(({ time, rates }) => [time, rates ? (rates.requests.get(cipher) ?? 0) : "-"]),
    })),
  };
}

/** @param {[string, number][]} requests */
function cipherTable(requests) {
  if (requests.length === 0) {
    return empty("overview", "No traffic yet", "Each verified request is counted here under its cipher.");
  }
  const all = sum(requests.map(([, total]) => total));
  return table(
    "Requests by cipher",
    ["Cipher", ["Share", "wide"], ["A second", "number"], ["Since start", "number"]],
    requests.map(([cipher, total]) => [
      cipherLabel(cipher),
      bar(total / all, colourName(cipher)),
      rateIn(traffic.latest?.requests, cipher),
      count(total),
    ]),
  );
}

/** @param {[string, number][]} refusals */
function refusalTable(refusals) {
  if (refusals.length === 0) return empty("check", "Nothing has been refused", "Refusals are counted here by cause.");
  const all = sum(refusals.map(([, total]) => total));
  return table(
    "Refusals",
    ["Cause", ["A second", "number"], ["Since start", "number"]],
    refusals.map(([cause, total]) => {
      const { title, meaning } = describeCause(cause);
      return [
        [title, h("small", {}, meaning), bar(total / all, "bad")],
        rateIn(traffic.latest?.refusals, cause),
        count(total),
      ];
    }),
  );
}

/** @param {Replica[]} replicas */
function replicaTable(replicas) {
  if (replicas.length === 0) return empty("devices", "No replica has reported yet", "Each does so every second.");
  return table(
    "Replicas",
    ["Replica", "Status", "Listeners", "Policy", "Started", "Last heard", ["Requests a second", "number"]],
    replicas.map((replica) => [
      [name(replica.name), ...replica.problems.map((problem) => h("small", { class: "problem" }, problem))],
      badge(capital(replica.status), STATUS_TONES[replica.status]),
      replica.listeners.map((listener) => h("div", {}, listener)),
      replica.policy,
      when(replica.startedAt),
      when(replica.seenAt),
      rateIn(traffic.of(replica)?.requests),
    ]),
    "stacked",
  );
}

/**
 * A gateway that is not ready says why, and the rest of the page is then wanted all the more.
 * @param {import("./api.js").Options} options
 * @returns {Promise<Readiness | Problem>}
 */
async function readinessOrProblem(options) {
  try {
    return await (await request("GET", "/health/ready", options)).json();
  } catch (error) {
    if (error instanceof Problem && error.status === 503) return error;
    throw error;
  }
}

/** @param {Readiness | Problem} readiness */
function warningsOf(readiness) {
  if (readiness instanceof Problem) return [notice("bad", `This gateway is not ready. ${readiness.message}`)];
  const enrol = h("a", { href: "#/devices", "data-key": "enrol" }, "Enrol your first device");
  return [
    ...readiness.warnings.map((warning) => notice("warn", warning)),
    readiness.devices === 0 && notice("info", "The gateway runs, but has nobody to serve yet. ", enrol, "."),
  ];
}

/** @param {Exceptions} exceptions */
function exceptionsNotice({ acceptKeyBits, noChallenge }) {
  const sentences = [
    acceptKeyBits > 0 && `Keys under the floor are accepted from ${counted(acceptKeyBits, "device")}.`,
    noChallenge > 0 && `The challenge is waived for ${counted(noChallenge, "device")}.`,
  ].filter(Boolean);
  return sentences.length > 0 && notice("info", `Exceptions are in force. ${sentences.join(" ")}`);
}

/** @param {Visit} visit */
export async function overviewPage({ signal }) {
  const plot = chart("Requests a second by cipher, over the last minutes. The table below has the latest.", signal);
  const [outage, warnings] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const [live, figures] = [h("span"), h("div", { class: "tiles" })];
  const [ciphers, causes, fleet, log] = [h("div"), h("div"), h("div"), h("div")];

  /** @param {boolean} background */
  async function load(background) {
    const options = { signal, background };
    /** @type {[Replica[], Readiness | Problem, Events, Exceptions]} */
    const [replicas, readiness, events, exceptions] = await Promise.all([
      api("GET", "/replicas", options),
      readinessOrProblem(options),
      api("GET", "/audit?limit=6", options),
      api("GET", "/exceptions", options),
    ]);
    traffic.add(replicas, Date.now());
    const requests = totals(replicas, "requests");
    update(warnings, [...warningsOf(readiness), exceptionsNotice(exceptions)]);
    update(figures, tiles(replicas, readiness instanceof Problem ? null : readiness));
    update(ciphers, cipherTable(requests));
    update(causes, refusalTable(totals(replicas, "refusals")));
    update(fleet, replicaTable(replicas));
    update(log, eventList(events.items, { linkDevices: true }));
    plot.element.hidden = requests.length === 0;
    plot.draw(() => trafficOption(requests.map(([cipher]) => cipher)));
  }

  /** @param {unknown} error */
  function report(error) {
    update(live, error ? badge("Not updating", "bad") : badge("Live", "good"));
    update(outage, error ? failure(error, "These are the last figures that came; the console keeps trying.") : null);
  }

  await load(false);
  report(null);
  poll(POLL_MS, signal, () => load(true), report);
  return [
    heading("Overview", muted("What the whole fleet is doing now."), live),
    outage,
    warnings,
    figures,
    h("div", { class: "columns" }, card("Traffic by cipher", plot.element, ciphers), card("Refusals by cause", causes)),
    card("Replicas", fleet),
    card("Recent events", log),
  ];
}
