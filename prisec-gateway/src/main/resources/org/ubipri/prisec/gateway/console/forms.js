// Labelled controls, and dialogs that send a change and show why it failed.
import { fill, h } from "./dom.js";
import { capital } from "./format.js";
import { button, failure } from "./widgets.js";

/** @import { Child } from "./dom.js" */

let fields = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  const id = `field-${++fields}`;
  control.id = id;
  if (hint) control.setAttribute("aria-describedby", `${id}-hint`);
  return h(
    "div",
    { class: "field" },
    h("label", { for: id }, label),
    control,
    hint && h("small", { id: `${id}-hint` }, hint),
  );
}

/**
 * @param {string} value
 * @param {Record<string, string | boolean>} attributes
 */
export function input(value = "", attributes = {}) {
  return h("input", { value, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes });
}

/**
 * @param {(string | [string, string])[]} options each a value, or a value and its label
 * @param {string | null} [chosen] by default, or if it is not among them, the first
 */
export function select(options, chosen) {
  return h(
    "select",
    {},
    options.map((option) => {
      const [value, label] = typeof option === "string" ? [option, capital(option)] : option;
      return h("option", { value, selected: value === chosen }, label);
    }),
  );
}

/**
 * Options whose labels are their values, to the letter.
 * @param {string[]} values
 * @returns {[string, string][]}
 */
export function verbatim(values) {
  return values.map((value) => [value, value]);
}

/**
 * Runs the action on submit, once at a time, and shows its failure in `errors`.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} errors
 * @param {() => Promise<void>} action
 */
export function onSubmit(form, errors, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    fill(errors);
    try {
      await action();
    } catch (error) {
      fill(errors, failure(error));
      errors.scrollIntoView({ block: "nearest" });
    } finally {
      form.ariaBusy = "false";
    }
  });
}

/**
 * Asks before a change. The dialog stays open, with all that was typed, until the action succeeds.
 * @param {{title: Child, confirm: string, danger?: boolean, action: () => Promise<unknown>}} what
 * @param {Child[]} content
 * @returns {Promise<boolean>} whether the change was made
 */
export function ask({ title, confirm, danger, action }, ...content) {
  const dialog = h("dialog", { "aria-labelledby": "dialog-title" });
  const errors = h("div");
  const cancel = button("Cancel", () => dialog.close());
  const form = h(
    "form",
    {},
    h("h2", { id: "dialog-title" }, title),
    ...content,
    errors,
    h("div", { class: "actions" }, cancel, h("button", { class: danger ? "danger solid" : "primary" }, confirm)),
  );
  onSubmit(form, errors, async () => {
    cancel.disabled = true;
    await action().finally(() => (cancel.disabled = false));
    dialog.close("done");
  });
  // Closing would not call back a change that is under way.
  dialog.addEventListener("cancel", (event) => {
    if (event.target === dialog && cancel.disabled) event.preventDefault();
  });
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    });
  });
}

/**
 * Says what is too important for a toast.
 * @param {string} title
 * @param {Child[]} content
 */
export function tell(title, ...content) {
  const dialog = h("dialog", { "aria-labelledby": "dialog-title" });
  const actions = h("div", { class: "actions" }, h("button", { class: "primary" }, "Close"));
  dialog.append(h("form", { method: "dialog" }, h("h2", { id: "dialog-title" }, title), ...content, actions));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
