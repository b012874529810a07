// A device's commands, and the dialogs that send and cancel them.
import { api, devicePath } from "./api.js";
import { h } from "./dom.js";
import { capital, counted } from "./format.js";
import { ask, field, input, select, verbatim } from "./forms.js";
import { badge, button, muted, name, table, toast, when } from "./widgets.js";

/** @import { Command } from "./types.js" */

const SHOWN_CHARACTERS = 200;
const TONES = /** @type {const} */ ({
  queued: "plain",
  delivered: "info",
  confirmed: "good",
  failed: "bad",
  expired: "warn",
  cancelled: "plain",
});

/**
 * @param {string | null} words the method and the path, or a response's code
 * @param {string | null} text
 * @param {string | null} base64
 */
function message(words, text, base64) {
  const body = text ?? (base64 && `${counted(atob(base64).length, "byte")}, not text`);
  const whole = [words, body].filter(Boolean).join(" ");
  return name(whole.length > SHOWN_CHARACTERS ? `${whole.slice(0, SHOWN_CHARACTERS)}…` : whole);
}

/**
 * @param {Command[]} commands
 * @param {(() => void) | null} onCancel null if the operator may change nothing
 */
export function commandList(commands, onCancel) {
  if (commands.length === 0) return h("p", { class: "muted" }, "It has had none in the last week.");
  /** @param {Command} command */
  function row(command) {
    const { id, state, method, path, reason } = command;
    const isOpen = command.endedAt === null;
    const stop = onCancel && isOpen && button("Cancel", async () => (await cancel(command)) && onCancel());
    if (stop) stop.dataset.key = `cancel ${id}`;
    // The id tells one row's button from another's when the list is compared with the last.
    return [
      h("span", { title: id }, message(method && `${method} ${path}`, command.payload, command.payloadBase64)),
      badge(capital(state), TONES[state]),
      isOpen ? ["Expires ", when(command.expiresAt)] : when(command.endedAt ?? command.expiresAt),
      [stop, message(command.resultCode, command.result, command.resultBase64), reason !== null && muted(` ${reason}`)],
    ];
  }
  return table("Recent commands", ["Command", "State", "Time", ["Result", "roomy"]], commands.map(row), "stacked");
}

/** @param {Command} command */
function cancel({ id, device }) {
  async function action() {
    await api("DELETE", `${devicePath(device)}/commands/${id}`);
    toast("Cancelled.");
  }
  return ask(
    { title: "Cancel the command?", confirm: "Cancel the command", danger: true, action },
    h("p", {}, "It is not sent again. If it has been delivered, the device may still act on it."),
  );
}

/** @param {{id: string}} [device] without one, the operator names a group */
export function sendCommand(device) {
  const group = input("", { required: true, maxlength: "64" });
  const payload = h("textarea", { rows: "3", spellcheck: "false" });
  const type = select([
    ["text/plain", "Text"],
    ["application/json", "JSON"],
  ]);
  const ttl = input("5m", { required: true });
  const method = select([["", "None: it reads /commands"], ...verbatim(["POST", "PUT", "GET", "DELETE"])]);
  const path = input("", { placeholder: "/lock" });
  // A second press after a lost reply must not make a second command.
  const key = `console ${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  async function action() {
    const query = new URLSearchParams({ ttl: ttl.value });
    if (method.value) query.set("method", method.value);
    if (path.value) query.set("path", path.value);
    const to = device ? devicePath(device.id) : `/groups/${encodeURIComponent(group.value)}`;
    const body = new Blob([payload.value], { type: type.value });
    /** @type {{items?: unknown[], full?: string[]}} */
    const { items, full = [] } = await api("POST", `${to}/commands?${query}`, { body, key });
    const left = full.length > 0 ? ` ${counted(full.length, "device")} had too many open, such as ${full[0]}.` : "";
    toast(items ? `Queued for ${counted(items.length, "device")}.${left}` : "Queued.");
  }
  return ask(
    { title: device ? ["Send a command to ", name(device.id)] : "Send a command to a group", confirm: "Send", action },
    !device && field("Group", group),
    field("Payload", payload),
    h(
      "div",
      { class: "pairs" },
      field("Type", type),
      field("Expires after", ttl, "Such as 30s or 8h"),
      field("Method", method, "For a device that serves resources"),
      field("Path", path),
    ),
  );
}
