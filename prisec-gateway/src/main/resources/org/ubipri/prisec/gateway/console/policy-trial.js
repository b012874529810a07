// Tries a policy on the fleet, and applies it only after its effect has been seen.
import { api } from "./api.js";
import { cipherLabel } from "./charts.js";
import { fill, h } from "./dom.js";
import { count, counted } from "./format.js";
import { ask, field, onSubmit, select, verbatim } from "./forms.js";
import { badge, button, card, deviceLink, muted, notice, table, tile, toast, when } from "./widgets.js";

/** @import { Affected, Choices, Policy, Preview, Visit } from "./types.js" */

const OWN = "own";

/**
 * A start for the operator's own policy: the file in force, or an example that extends the built-in one.
 * @param {Policy} policy
 */
function draftOf({ name, definition }) {
  if (definition !== name) return definition;
  return `{
  "schemaVersion": 1,
  "name": "my-policy",
  "extends": "${name}",
  "minKeyBits": {"guest": {"public": 256}, "advanced": 256},
  "minTagBytes": 16
}
`;
}

/** @param {string | null} cipher */
function outcome(cipher) {
  return cipher === null ? badge("Refused", "bad") : cipherLabel(cipher);
}

/**
 * @param {string} title
 * @param {Affected} affected
 */
function affectedList(title, { count: total, assumed, changes, first }) {
  if (total === 0) return null;
  return h(
    "section",
    { class: "stack", "aria-label": title },
    h("h3", {}, title),
    table(
      `${title}, by cipher`,
      ["Now", "Then", ["Devices", "number"]],
      changes.map((change) => [outcome(change.from), outcome(change.to), count(change.count)]),
      "even",
    ),
    assumed > 0 && h("small", {}, `Not heard yet, and so judged by their enrolment alone: ${count(assumed)}.`),
    h(
      "details",
      {},
      h("summary", {}, total > first.length ? `The first ${first.length} devices` : "Which devices"),
      table(
        `${title}, by device`,
        ["Device", "Now", "Then", "Why"],
        first.map(({ id, from, to, reason }) => [deviceLink(id), outcome(from), outcome(to), muted(reason)]),
        "stacked",
      ),
    ),
  );
}

/** @param {Preview} preview */
function effect({ devices, lockedOut, moved, admitted, unchanged, blocked, byException }) {
  return [
    h(
      "div",
      { class: "tiles" },
      tile("Locked out", count(lockedOut.count), "Served now, refused then", lockedOut.count > 0 ? "bad" : "good"),
      tile("Moved", count(moved.count), "To another cipher"),
      tile("Let in", count(admitted.count), "Refused now, served then"),
      tile("Unchanged", count(unchanged + blocked), `Of ${counted(devices, "device")}; ${count(blocked)} blocked`),
    ),
    byException > 0 && notice("warn", `An exception would keep ${counted(byException, "device")} under its floors.`),
    affectedList("Locked out", lockedOut),
    affectedList("Moved", moved),
    affectedList("Let in", admitted),
  ];
}

/**
 * @param {string} body the very text that was previewed
 * @param {Policy} replaced the one that was in force then
 * @param {Preview} preview
 */
function apply(body, replaced, { current, proposed, lockedOut, moved }) {
  const locksOut = lockedOut.count > 0;
  async function action() {
    /** @type {Policy} */
    const { name, definition } = await api("GET", "/policy");
    if (definition !== replaced.definition) {
      throw new Error(`Policy ${name} has come into force since the preview. Preview again.`);
    }
    await api("PUT", "/policy", { body });
    toast(`Policy ${proposed} is in force.`);
  }
  return ask(
    { title: `Apply ${proposed}?`, confirm: locksOut ? "Apply and lock out" : "Apply", danger: locksOut, action },
    locksOut && notice("bad", `It locks out ${counted(lockedOut.count, "device")}.`),
    h("p", {}, `It replaces ${current} on every replica, and moves ${counted(moved.count, "device")} to another cipher.`),
  );
}

/**
 * @param {Policy} policy the one in force
 * @param {Choices} choices
 * @param {Visit} visit
 * @param {() => void} onChange called when the policy that is tried has changed
 */
export function policyTrial(policy, choices, { identity, signal }, onChange) {
  const choice = select([
    ["", `In force: ${policy.name}`],
    ...verbatim(choices.policies.filter((name) => name !== policy.name)),
    [OWN, "My own…"],
  ]);
  const editor = h("textarea", { rows: "9", spellcheck: "false" }, draftOf(policy));
  const editorField = field("Policy file", editor, "It can also set ciphers, lastResort, grantSeconds, constantTime and forwardSecrecy. The decision below follows as you type.");
  const [errors, result] = [h("div"), h("div", { class: "stack" })];
  const previewButton = h("button", { class: "primary" }, "Preview the effect");
  const origin = policy.appliedAt === null ? ["from the settings file"] : [`applied by ${policy.appliedBy} `, when(policy.appliedAt)];
  const form = h(
    "form",
    { class: "stack" },
    h("p", { class: "muted" }, `In force is ${policy.name}, `, origin, ". A preview changes nothing."),
    editorField,
    errors,
    h("div", { class: "actions" }, previewButton),
  );
  const element = card("Effect on the fleet", form, result);
  const text = () => (choice.value === OWN ? editor.value : choice.value || null);

  function reset() {
    element.hidden = choice.value === "";
    editorField.hidden = choice.value !== OWN;
    previewButton.className = "primary";
    fill(errors);
    fill(result);
  }

  onSubmit(form, errors, async () => {
    const body = text() ?? "";
    /** @type {Policy} */
    const replaced = await api("GET", "/policy", { signal });
    /** @type {Preview} */
    const preview = await api("POST", "/policy/preview", { body, signal });
    if (body !== text()) return;
    const reload = () => dispatchEvent(new HashChangeEvent("hashchange"));
    previewButton.className = "";
    fill(
      result,
      effect(preview),
      identity.role === "admin"
        ? h("div", { class: "actions" }, button("Apply this policy", async () => (await apply(body, replaced, preview)) && reload(), "primary"))
        : muted("Applying a policy takes an admin token."),
    );
  });
  for (const control of [choice, editor]) {
    control.addEventListener("input", () => {
      reset();
      onChange();
    });
  }
  reset();
  result.ariaLive = "polite";
  return { choice, element, text };
}
