// One device: its context, its cipher and why, the alternatives, its commands and events, and what can be done.
import { api, devicePath, poll } from "./api.js";
import { commandList, sendCommand } from "./commands.js";
import { alternatives, grounds, verdict } from "./decision.js";
import * as actions from "./device-actions.js";
import { fill, h, update } from "./dom.js";
import { eventList } from "./events.js";
import { capital } from "./format.js";
import { keyFacts } from "./own-keys.js";
import { badge, button, card, facts, failure, heading, levelBadge, muted, name, when } from "./widgets.js";

/** @import { Command, Device, Diagnosis, Events, Explanation, Visit } from "./types.js" */

const POLL_MS = 3000;
const SHOWN_COMMANDS = 10;
const MOST_EVENTS = 1000;
const SOURCES = new Map([
  ["operator", "The operator"],
  ["rules", "The rule engine"],
  ["ubipri", "UbiPri"],
  ["location-report", "Its own location report"],
]);
const SECRECY = /** @type {const} */ ({ yes: ["Yes", "good"], no: ["No", "warn"], stopped: ["Stopped", "bad"] });
const CREDENTIALS = /** @type {const} */ ({
  exported: ["Exported", "good", "Its own keys"],
  "not-exported": ["Not exported", "warn", "Own keys ended"],
  unsafe: ["Unsafe", "bad", "Unsafe"],
});

/**
 * @param {string[]} names
 * @param {string} otherwise
 */
function listOr(names, otherwise) {
  return names.length > 0 ? name(names.join(", ")) : muted(otherwise);
}

/**
 * @param {Device} device
 * @param {Explanation} explanation
 */
function contextFacts({ level, environment, source, expiresAt, minKeyBits, acceptKeyBits }, { listener }) {
  return facts([
    ["Level", levelBadge(level)],
    ["Environment", capital(environment)],
    expiresAt !== null && ["Expiry", when(expiresAt)],
    ["Level set by", SOURCES.get(source) ?? source],
    minKeyBits !== null && ["Floor", `${minKeyBits} key bits`],
    acceptKeyBits !== null && ["Exception", badge(`${acceptKeyBits} key bits accepted`, "warn")],
    listener !== null && ["Last listener", `Tied to ${listener} places`],
  ]);
}

/** @param {Diagnosis} diagnosis */
function enrolmentFacts({ device, activity, routes, forwardSecrecy }) {
  const [state, tone, ownState] = CREDENTIALS[device.credentials];
  return facts([
    ["Owner", listOr(device.owner === null ? [] : [device.owner], "None")],
    ["Groups", listOr(device.groups, "None")],
    ["Profile", device.profile ?? muted("The one that it names")],
    ["Ciphers", listOr(device.ciphers, "Any")],
    ["Routes", listOr(routes, "None")],
    ["Credentials", badge(device.ownKeys === null ? state : ownState, tone)],
    ...keyFacts(device),
    device.noChallenge && ["Challenge", badge("Waived", "warn")],
    forwardSecrecy !== "unknown" && ["Forward secrecy", badge(SECRECY[forwardSecrecy][0], SECRECY[forwardSecrecy][1])],
    activity.address !== null && ["Last address", activity.address],
  ]);
}

/** @param {Explanation} explanation */
function basis({ client, offeredAt }) {
  if (offeredAt !== null) return ["It asks for grants. This follows from its last offer, ", when(offeredAt), "."];
  if (client === "dtls") return ["It has a pre-shared key, and its DTLS handshake picks the cipher."];
  return client === "stock"
    ? ["It is a stock client: it asks for no grants, and uses its base cipher for everything."]
    : ["It has not been heard yet. This is what a grant would be, if it has every cipher that you allow it."];
}

/**
 * @param {Device} device
 * @param {Explanation} explanation
 */
function cipherCard(device, explanation) {
  const { client, cipher, reason, decision } = explanation;
  return card(
    "Cipher",
    verdict(cipher, reason),
    device.level !== "blocked" && h("p", { class: "muted" }, basis(explanation)),
    decision !== null && client !== "stock" && client !== "dtls" && grounds(decision),
  );
}

/** @param {Explanation} explanation */
function alternativesCard({ client, decision }) {
  if (decision === null || client === "dtls") return null;
  const { profile, level, environment, messageBytes, objective, candidates } = decision;
  const offered = candidates.filter(({ exclusion }) => exclusion !== "not offered").map(({ cipher }) => cipher);
  const question = new URLSearchParams({ profile: profile ?? "", level, environment, objective });
  question.set("size", String(messageBytes));
  if (offered.length < candidates.length) question.set("ciphers", offered.join(", "));
  return card(
    "Costs of the alternatives",
    client === "stock" && h("p", { class: "muted" }, "What it would get from a client that asks for grants."),
    alternatives(decision),
    h("a", { href: `#/what-if?${question}`, "data-key": "what-if" }, "Explore this decision in What if"),
  );
}

/**
 * @param {string} id
 * @param {Visit} visit
 */
export async function devicePage(id, { identity, signal }) {
  const [summary, tools] = [h("span"), h("div", { class: "actions" })];
  const [outage, costs] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const [cipher, context, enrolment, findings, log] = [h("div"), h("div"), h("div"), h("ul"), h("div")];
  const commands = h("div");
  const older = button("Show older events", () => {
    eventLimit = Math.min(eventLimit * 4, MOST_EVENTS);
    refresh();
  });
  let eventLimit = 8;
  let loads = 0;
  let costsShown = "";
  /** @type {Device} */
  let device;

  /**
   * @param {string} label
   * @param {(device: Device) => Promise<boolean>} action
   * @param {string} [kind]
   */
  const tool = (label, action, kind) => button(label, async () => (await action(device)) && refresh(), kind);

  function toolbar() {
    const isBlocked = device.level === "blocked";
    const blocking = isBlocked ? tool("Unblock", actions.unblock) : tool("Block", actions.block, "danger");
    blocking.dataset.key = "blocking";
    return [
      tool("Send a command", sendCommand),
      tool("Change context", actions.changeContext),
      blocking,
      tool("Rotate", actions.rotate),
      tool("Download credentials", actions.downloadCredentials, device.credentials === "exported" ? "" : "primary"),
    ];
  }

  /** @param {boolean} background */
  async function load(background) {
    const options = { signal, background };
    const mine = ++loads;
    /** @type {[Diagnosis, Explanation, Events, {items: Command[]}]} */
    const [diagnosis, explanation, events, sent] = await Promise.all([
      api("GET", devicePath(id), options),
      api("GET", `${devicePath(id)}/cipher`, options),
      api("GET", `/audit?${new URLSearchParams({ device: id, limit: String(eventLimit) })}`, options),
      api("GET", `${devicePath(id)}/commands?limit=${SHOWN_COMMANDS}`, options),
    ]);
    if (mine !== loads) return;
    device = diagnosis.device;
    update(summary, device.lastSeen === null ? "No request yet" : ["Last request ", when(device.lastSeen)]);
    update(tools, identity.role === "admin" && toolbar());
    update(cipher, cipherCard(device, explanation));
    update(context, contextFacts(device, explanation));
    update(enrolment, enrolmentFacts(diagnosis));
    update(findings, diagnosis.findings.map((finding) => h("li", {}, finding)));
    update(commands, commandList(sent.items, identity.role === "admin" ? refresh : null));
    update(log, eventList(events.items, { linkDevices: false }));
    older.hidden = events.next === null || eventLimit === MOST_EVENTS;
    // Compared as data, because a list that the operator has unfolded differs from a new one.
    const costsNow = JSON.stringify([explanation.client, explanation.decision]);
    if (costsNow !== costsShown) fill(costs, alternativesCard(explanation));
    costsShown = costsNow;
  }

  /** @param {unknown} error */
  const report = (error) => update(outage, error ? failure(error, "This page may be out of date.") : null);
  const refresh = () => load(false).then(() => report(null), report);

  await load(false);
  poll(POLL_MS, signal, () => load(true), report);
  findings.className = "findings";
  summary.className = "muted";
  const upkeep =
    identity.role === "admin" &&
    h("div", { class: "actions" }, tool("Edit", actions.edit), button("Remove", () => actions.remove(device), "danger"));
  return [
    heading(name(id), summary, tools),
    outage,
    h(
      "div",
      { class: "columns" },
      h("div", { class: "stack" }, cipher, costs, card("Commands", commands), card("Recent events", log, older)),
      h("div", { class: "stack" }, card("Status", findings), card("Context", context), card("Enrolment", enrolment, upkeep)),
    ),
  ];
}
