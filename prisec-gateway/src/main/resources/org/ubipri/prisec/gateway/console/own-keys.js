// The keys that a device brings: the fields that take them, and what may be shown of them afterwards.
import { h } from "./dom.js";
import { field, input, select } from "./forms.js";
import { muted, name } from "./widgets.js";

/** @import { Device } from "./types.js" */
/** @import { Child } from "./dom.js" */

/**
 * @param {string} withoutKeys the label of the choice that brings none
 * @param {HTMLElement} cipher the field of the base cipher, which DTLS does not have
 */
export function keyFields(withoutKeys, cipher) {
  const kind = select([
    ["", withoutKeys],
    ["oscore", "Its own, for OSCORE"],
    ["dtls", "Its own, for DTLS"],
  ]);
  const secret = () => input("", { type: "password" });
  const oscore = {
    masterSecret: secret(),
    masterSalt: secret(),
    senderId: input("", { placeholder: "Empty" }),
    recipientId: input("", { placeholder: "Empty" }),
    idContext: input("", { placeholder: "None" }),
    serverSequenceNumber: input("", { inputmode: "numeric" }),
  };
  const [identity, key] = [input(), secret()];
  const form = select([
    ["pskHex", "Hexadecimal"],
    ["pskText", "Text"],
  ]);
  const forOscore = h(
    "div",
    { class: "pairs", hidden: true },
    field("Master secret", oscore.masterSecret, "Hexadecimal, 16 bytes or more"),
    field("Master salt", oscore.masterSalt, "If it has one"),
    field("Sender id", oscore.senderId, "The device's"),
    field("Recipient id", oscore.recipientId, "The server's"),
    field("ID Context", oscore.idContext),
    field("Server sequence number", oscore.serverSequenceNumber, "Only if it is above 67 million"),
  );
  const forDtls = h(
    "div",
    { class: "pairs", hidden: true },
    field("Identity", identity),
    field("Pre-shared key", key, "16 bytes or more"),
    field("Written as", form),
  );
  kind.addEventListener("change", () => {
    forOscore.hidden = kind.value !== "oscore";
    forDtls.hidden = kind.value !== "dtls";
    cipher.hidden = kind.value === "dtls";
  });
  function read() {
    if (kind.value === "") return null;
    return kind.value === "dtls"
      ? { pskIdentity: identity.value, [form.value]: key.value }
      : Object.fromEntries(Object.entries(oscore).map(([part, control]) => [part, control.value]));
  }
  return { fields: [field("Keys", kind), forOscore, forDtls], kind, read };
}

/** @param {string} hex */
function idOf(hex) {
  return hex === "" ? muted("Empty") : h("code", {}, hex);
}

/**
 * @param {Device} device
 * @returns {(false | [string, Child])[]}
 */
export function keyFacts({ cipher, senderId, ownKeys: own }) {
  return [
    cipher !== null && ["Base cipher", cipher],
    senderId !== null && ["Sender id", idOf(senderId)],
    own !== null && own.recipientId !== null && ["Recipient id", idOf(own.recipientId)],
    own !== null && own.idContext !== null && ["ID Context", idOf(own.idContext)],
    own !== null && own.pskIdentity !== null && ["DTLS identity", name(own.pskIdentity)],
    own !== null && ["Secret", `${own.bits} bits`],
  ];
}
