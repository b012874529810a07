// The list of devices. The gateway searches and pages, so the page never holds more than a screenful.
import { api } from "./api.js";
import { cipherLabel } from "./charts.js";
import { sendCommand } from "./commands.js";
import { enrol, importSheet } from "./device-actions.js";
import { fill, h } from "./dom.js";
import { ENVIRONMENTS, LEVELS, capital, count, counted } from "./format.js";
import { field, input, select } from "./forms.js";
import { badge, button, deviceLink, empty, failure, heading, levelBadge, muted, name, table, when } from "./widgets.js";

/** @import { Found, Listed, Visit } from "./types.js" */

const PAGE_SIZE = 25;
const TYPING_PAUSE_MS = 150;

/** @param {Listed} listed */
function cipherOf({ device, client, cipher, forwardSecrecy }) {
  if (device.level === "blocked") return muted("None");
  if (device.credentials !== "exported") return badge("Needs credentials", "warn");
  if (cipher === null) return badge("Locked out", "bad");
  if (forwardSecrecy === "stopped") return [cipherLabel(cipher), " ", badge("Forward secrecy stopped", "warn")];
  return client === "unheard" ? muted("Not heard yet") : cipherLabel(cipher);
}

/** @param {Listed[]} items */
function deviceTable(items) {
  return table(
    "Devices",
    ["Device", "Owner", "Level", "Environment", "Cipher", "Last request"],
    items.map((listed) => {
      const { id, groups, owner, level, environment, lastSeen } = listed.device;
      return [
        [deviceLink(id), groups.length > 0 && h("small", {}, name(groups.join(", ")))],
        owner === null ? muted("–") : name(owner),
        levelBadge(level),
        capital(environment),
        cipherOf(listed),
        lastSeen === null ? muted("Never") : when(lastSeen),
      ];
    }),
    "stacked rows",
  );
}

/** @param {Visit} visit */
export async function devicesPage({ identity, query, signal }) {
  const isAdmin = identity.role === "admin";
  const text = input(query.get("text") ?? "", { type: "search", maxlength: "200", placeholder: "Id, owner or group" });
  const level = select([["", "Any"], ...LEVELS, "blocked"], query.get("level"));
  const environment = select([["", "Any"], ...ENVIRONMENTS], query.get("environment"));
  const form = h(
    "form",
    { class: "filters", role: "search" },
    field("Search", text),
    field("Level", level),
    field("Environment", environment),
  );
  const [results, pager, position] = [h("div"), h("div", { class: "actions" }), h("span", { role: "status" })];
  let searches = 0;
  let typing = 0;

  /** @param {string} after */
  async function load(after) {
    const filters = { text: text.value, level: level.value, environment: environment.value };
    const wanted = new URLSearchParams(Object.entries({ ...filters, after }).filter(([, value]) => value !== ""));
    const mine = ++searches;
    /** @type {Found} */
    const found = await api("GET", `/device-search?${wanted}&limit=${PAGE_SIZE}`, { signal });
    if (mine !== searches || signal.aborted) return;
    // The devices from here on have gone since the address was made.
    if (found.items.length === 0 && found.previous !== null) return load(found.previous);
    history.replaceState(null, "", wanted.size > 0 ? `#/devices?${wanted}` : "#/devices");
    show(found, Object.values(filters).some(Boolean));
  }

  function search(after = "") {
    clearTimeout(typing);
    const mine = searches + 1;
    load(after).catch((error) => {
      if (mine === searches) fill(results, failure(error), button("Try again", () => search(after)));
    });
  }

  /**
   * It stays focusable when there is no such page, or the keyboard would lose its place.
   * @param {string} label
   * @param {string | null} after
   */
  function turn(label, after) {
    const element = button(label, () => after !== null && search(after));
    element.ariaDisabled = String(after === null);
    return element;
  }

  function clear() {
    text.value = level.value = environment.value = "";
    text.focus();
    search();
  }

  /**
   * @param {Found} found
   * @param {boolean} isFiltered
   */
  function show({ items, matches, skipped, previous, next }, isFiltered) {
    const isPaged = matches > items.length;
    const range = isPaged ? `${count(skipped + 1)}–${count(skipped + items.length)} of ` : "";
    fill(position, range + counted(matches, "device"));
    fill(pager, isPaged && [turn("Previous", previous), turn("Next", next)]);
    form.hidden = matches === 0 && !isFiltered;
    if (matches > 0) {
      fill(results, deviceTable(items));
    } else if (isFiltered) {
      const advice = "Each word must be part of a device's id, its owner or one of its groups.";
      fill(results, empty("search", "No device matches", advice, button("Clear the search", clear)));
    } else {
      const advice = isAdmin
        ? "Enrol one, or import a spreadsheet with the columns id, level and environment."
        : "Somebody with an admin token can enrol them.";
      fill(results, empty("devices", "No devices yet", advice, isAdmin && button("Enrol the first", enrol, "primary")));
    }
  }

  form.addEventListener("input", (event) => {
    clearTimeout(typing);
    typing = window.setTimeout(search, event.target === text ? TYPING_PAUSE_MS : 0);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search();
  });
  await load(query.get("after") ?? "");
  return [
    heading(
      "Devices",
      muted("Who is enrolled, where they are, and what protects them."),
      isAdmin && [
        button("Send to a group", () => sendCommand()),
        button("Import CSV", async () => (await importSheet()) && search()),
        button("Enrol a device", enrol, "primary"),
      ],
    ),
    h("div", { class: "card" }, form, results, h("footer", { class: "pager" }, position, pager)),
  ];
}
