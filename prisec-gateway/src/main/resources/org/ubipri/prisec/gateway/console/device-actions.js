// The changes that an operator can make to devices. Each asks first, and says whether it was made.
import { api, devicePath, request } from "./api.js";
import { h } from "./dom.js";
import { ENVIRONMENTS, LEVELS, counted } from "./format.js";
import { ask, field, input, select, tell, verbatim } from "./forms.js";
import { keyFields } from "./own-keys.js";
import { name, notice, toast } from "./widgets.js";

/** @import { Choices, Device } from "./types.js" */

/** @type {[string, string]} */
const BY_RULES = ["rules", "By the rule engine"];
/** @type {[string, string][]} */
const KEY_BITS = [
  ["0", "None"],
  ["192", "Accept 192 key bits"],
  ["128", "Accept 128 key bits"],
];
/** @type {[string, string][]} */
const CHALLENGES = [
  ["echo", "Echo"],
  ["none", "None: its client cannot answer"],
];
const OSCORES_DEFAULT = "OSCORE's default, AES-CCM-16-64-128";
const DOWNLOAD_GRACE_MS = 60_000;

/**
 * A list whose choices come from the gateway. If they do not, the change itself will say why.
 * @param {[string, string][]} first
 * @param {(choices: Choices) => string[]} pick
 * @param {string} [chosen]
 */
function choiceList(first, pick, chosen) {
  const list = select(first, chosen);
  api("GET", "/choices").then(
    (choices) => {
      const others = pick(choices).filter((value) => first.every(([known]) => known !== value));
      const { value } = list;
      list.append(...select(verbatim(others)).options);
      list.value = value;
    },
    () => list.append(h("option", { disabled: true }, "The others could not be loaded")),
  );
  return list;
}

/** @param {Device} [device] */
function descriptionFields(device) {
  const owner = input(device?.owner ?? "", { maxlength: "64" });
  const groups = input(device?.groups.join(", "));
  const profile = choiceList(
    [["", "The one that it names"], ...verbatim(device?.profile ? [device.profile] : [])],
    (choices) => choices.profiles.map(({ id }) => id),
    device?.profile ?? "",
  );
  const ciphers = input(device?.ciphers.join(", "), { placeholder: "Any" });
  const keyBits = select(KEY_BITS, String(device?.acceptKeyBits ?? 0));
  return {
    fields: [
      field("Owner", owner),
      field("Groups", groups, "Separated by commas"),
      field("Profile", profile, "Ranks its ciphers by cost"),
      field("Ciphers", ciphers, "Such as AES, ChaCha20"),
      field("Exception", keyBits, "For a device that cannot meet its floor"),
    ],
    read: () => ({
      owner: owner.value,
      groups: [groups.value],
      profile: profile.value,
      ciphers: [ciphers.value],
      acceptKeyBits: Number(keyBits.value),
    }),
  };
}

export function enrol() {
  const id = input("", { required: true, maxlength: "64" });
  const level = select([...LEVELS, "blocked", BY_RULES], "basic");
  const environment = select(ENVIRONMENTS, "unknown");
  const description = descriptionFields();
  const cipher = choiceList([["", "The strongest that it has"]], (choices) => choices.ciphers);
  const cipherField = field("Base cipher", cipher, "A stock client uses it for everything");
  const keys = keyFields("The gateway makes them", cipherField);
  keys.kind.addEventListener("change", () => {
    cipher.options[0].text = keys.kind.value === "" ? "The strongest that it has" : OSCORES_DEFAULT;
  });
  async function action() {
    const typed = { id: id.value, level: level.value, environment: environment.value, keys: keys.read() };
    const json = { ...typed, cipher: cipherField.hidden ? null : cipher.value, ...description.read() };
    /** @type {Device} */
    const device = await api("POST", "/devices", { json });
    toast(device.ownKeys ? "Enrolled. Its keys are sealed." : "Enrolled. Next, download its credentials.");
    location.hash = devicePath(device.id);
  }
  return ask(
    { title: "Enrol a device", confirm: "Enrol", action },
    field("Id", id, "Up to 64 characters, without slashes"),
    h("div", { class: "pairs" }, field("Level", level), field("Environment", environment), description.fields),
    keys.fields,
    cipherField,
  );
}

export async function importSheet() {
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt", required: true });
  const dryRun = select([
    ["false", "No: enrol them"],
    ["true", "Yes: only check the file"],
  ]);
  /** @type {string[]} */
  const notes = [];
  async function action() {
    /** @type {{devices: number, ignoredColumns: string[], notes: string[]}} */
    const done = await api("POST", `/devices.csv?dryRun=${dryRun.value}`, { body: file.files?.[0] });
    const ignored = done.ignoredColumns.length > 0 ? ` Ignored columns: ${done.ignoredColumns.join(", ")}.` : "";
    const outcome = dryRun.value === "true" ? "The file is good, and would add" : "Enrolled";
    toast(`${outcome} ${counted(done.devices, "device")}.${ignored}`);
    notes.push(...done.notes);
  }
  const isDone = await ask(
    { title: "Import devices", confirm: "Import", action },
    h("p", {}, "Every row is enrolled, or none is."),
    field("CSV file", file, "Columns id, level and environment; optionally owner, groups, profile, ciphers, cipher and accept_key_bits"),
    field("Dry run", dryRun),
    h(
      "p",
      { class: "muted" },
      "Devices can bring their own keys: master_secret, master_salt, sender_id, recipient_id and id_context for OSCORE, ",
      "or psk_identity with psk_hex or psk_text for DTLS.",
    ),
  );
  const title = dryRun.value === "true" ? "The file is good, but" : "The devices are enrolled, but";
  if (notes.length > 0) tell(title, ...notes.map((note) => notice("warn", note)));
  return isDone;
}

/**
 * Only the fields that were edited are sent: another operator may have changed the others meanwhile.
 * @param {Device} device
 */
export function edit(device) {
  const description = descriptionFields(device);
  const challenge = select(CHALLENGES, device.noChallenge ? "none" : "echo");
  const read = () => Object.entries({ ...description.read(), noChallenge: challenge.value === "none" });
  const shown = new Map(read());
  async function action() {
    const edited = read().filter(([key, value]) => `${value}` !== `${shown.get(key)}`);
    await api("PATCH", devicePath(device.id), { json: Object.fromEntries(edited) });
    toast("Saved.");
  }
  return ask(
    { title: ["Edit ", name(device.id)], confirm: "Save", action },
    h("div", { class: "pairs" }, description.fields),
    field("Challenge", challenge, "Without one, a request that was held back on the way can run late."),
  );
}

/**
 * Only what the operator picks is sent: repeating a level would take it from UbiPri or the rules.
 * @param {Device} device
 */
export function changeContext(device) {
  const level = select([["", `Keep (${device.level})`], ...LEVELS, BY_RULES]);
  const environment = select([["", `Keep (${device.environment})`], ...ENVIRONMENTS]);
  const expires = input("", { placeholder: "Never" });
  async function action() {
    const json = { level: level.value || null, environment: environment.value || null, expires: expires.value || null };
    await api("PUT", `${devicePath(device.id)}/context`, { json });
    toast("The new context is in force.");
  }
  const isReported = device.source === "ubipri" || device.source === "location-report";
  return ask(
    { title: ["Change the context of ", name(device.id)], confirm: "Change context", action },
    isReported && notice("info", "UbiPri has placed this device. A level alone makes its environment unknown."),
    h("div", { class: "pairs" }, field("Level", level), field("Environment", environment)),
    field("Expires", expires, "Such as 90m or 8h. The environment then becomes unknown."),
  );
}

/** @param {Device} device */
export function block(device) {
  async function action() {
    await api("PUT", `${devicePath(device.id)}/context`, { json: { level: "blocked" } });
    toast("Blocked.");
  }
  return ask(
    { title: ["Block ", name(device.id), "?"], confirm: "Block", danger: true, action },
    h("p", {}, "Its next message is refused, and its observations end. It keeps its secret, so you can unblock it."),
  );
}

/** @param {Device} device */
export function unblock(device) {
  if (device.levelUnderBlock === null) return unblockWithLevel(device);
  async function action() {
    /** @type {Device} */
    const after = await api("POST", `${devicePath(device.id)}/unblock`);
    toast(after.level === "blocked" ? "That block is lifted, but another still holds." : "Unblocked.");
  }
  return ask(
    { title: ["Unblock ", name(device.id), "?"], confirm: "Unblock", action },
    h("p", {}, `It gets back what it had: the level ${device.levelUnderBlock}, and all that UbiPri has said of it.`),
  );
}

/**
 * For a block that covers no known level. None is proposed, since a wrong one would lower the floor.
 * @param {Device} device
 */
function unblockWithLevel(device) {
  const level = select([["", "Choose one"], ...LEVELS, BY_RULES]);
  level.required = true;
  async function action() {
    await api("PUT", `${devicePath(device.id)}/context`, { json: { level: level.value } });
    toast("The new level is in force.");
  }
  const why = device.source === "operator" ? "No earlier level is known." : "It was not blocked by an operator.";
  return ask(
    { title: ["Unblock ", name(device.id)], confirm: "Unblock", action },
    field("Level", level, `${why} The level that you choose ends the block.`),
  );
}

/** @param {Device} device */
export function rotate(device) {
  const cipher = choiceList(device.cipher ? verbatim([device.cipher]) : [["", OSCORES_DEFAULT]], (all) => all.ciphers);
  const cipherField = field("Base cipher", cipher);
  const keys = keyFields("A secret that nobody has", cipherField);
  const shutOut = notice("warn", "The device is shut out until it gets new credentials.");
  keys.kind.addEventListener("change", () => (shutOut.hidden = keys.kind.value !== ""));
  async function action() {
    const own = keys.read();
    if (own) {
      const json = { cipher: cipherField.hidden ? null : cipher.value, keys: own };
      await api("PUT", `${devicePath(device.id)}/keys`, { json });
    } else {
      const json = cipher.value === (device.cipher ?? "") ? {} : { cipher: cipher.value };
      await api("POST", `${devicePath(device.id)}/rotate`, { json });
    }
    toast("Rotated. The old secret no longer works.");
  }
  return ask(
    { title: ["Rotate the secret of ", name(device.id), "?"], confirm: "Rotate", danger: true, action },
    keys.fields,
    cipherField,
    shutOut,
  );
}

/**
 * @param {string} filename
 * @param {Blob} content
 */
function save(filename, content) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_GRACE_MS);
}

/** @param {Device} device */
export function downloadCredentials(device) {
  const format = select([
    ["json", "PRISEC's Java client"],
    ["c", "PRISEC's C client"],
    ["aiocoap", "aiocoap"],
    ["libcoap", "libcoap"],
  ]);
  const wireshark = select([
    ["", "No"],
    [",wireshark", "Add its table"],
  ]);
  const folder = input(".");
  const replaceOwnKeys = device.ownKeys !== null;
  const forAiocoap = h("div", { hidden: true }, field("Folder", folder, "Where the files will lie on the device"));
  format.addEventListener("change", () => (forAiocoap.hidden = format.value !== "aiocoap"));
  async function action() {
    const path = `${devicePath(device.id)}/export`;
    if (["aiocoap", "libcoap"].includes(format.value) || wireshark.value !== "") {
      const json = { format: format.value + wireshark.value, folder: folder.value, replaceOwnKeys };
      save(`${device.id}-credentials.zip`, await (await request("POST", `/api/v1${path}.zip`, { json })).blob());
    } else {
      /** @type {{files: Record<string, string>}} */
      const { files } = await api("POST", path, { json: { format: format.value, replaceOwnKeys } });
      for (const [file, content] of Object.entries(files)) save(`${device.id}-${file}`, new Blob([content]));
    }
    toast("Downloaded. Move the file to the device, and keep no copy.");
  }
  const isInUse = device.credentials === "exported";
  const usualConfirm = isInUse ? "Replace the secret and download" : "Download";
  return ask(
    {
      title: ["Download credentials for ", name(device.id)],
      confirm: replaceOwnKeys ? "Replace its own keys and download" : usualConfirm,
      danger: isInUse || replaceOwnKeys,
      action,
    },
    replaceOwnKeys && notice("warn", "It has keys of its own. Go on only if you can load others into the device."),
    isInUse
      ? notice("warn", "This replaces the secret. The credentials that the device has now stop working at once.")
      : h("p", {}, "Each download makes a new secret, and the one before it stops working."),
    h("p", {}, "Move the file to the device, and never copy it: two holders of one secret would reuse nonces."),
    field("Client", format),
    forAiocoap,
    field("Wireshark", wireshark, "It decrypts only AES-CCM-16-64-128, and no traffic under grants."),
  );
}

/** @param {Device} device */
export function remove(device) {
  async function action() {
    await api("DELETE", devicePath(device.id));
    toast("Removed.");
    location.hash = "/devices";
  }
  return ask(
    { title: ["Remove ", name(device.id), "?"], confirm: "Remove", danger: true, action },
    h("p", {}, "Its secret, its context, its inbox and its commands are deleted for good. Its events stay in the audit log."),
  );
}
