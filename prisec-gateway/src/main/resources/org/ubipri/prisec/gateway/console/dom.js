// Builds elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | false | null | undefined | readonly (Node | string | false | null)[]} Child */

/** @param {Child[]} children */
function nodesOf(children) {
  return children.flat().filter((child) => typeof child === "string" || child instanceof Node);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | null | undefined>} attributes false or null leaves one out
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "string") element.setAttribute(name, value);
    else if (value) element.setAttribute(name, "");
  }
  element.append(...nodesOf(children));
  return element;
}

/**
 * Replaces what an element holds. If the keyboard was on a control with a `data-key`, it stays there.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = document.activeElement;
  const key = parent.contains(focused) ? focused?.getAttribute("data-key") : null;
  parent.replaceChildren(...nodesOf(children));
  const successor = key ? parent.querySelector(`[data-key="${CSS.escape(key)}"]`) : null;
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * Like fill, but leaves the page alone if nothing differs, so that a poll spares selected text.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function update(parent, ...children) {
  const nodes = [...h("div", {}, ...children).childNodes];
  const same =
    nodes.length === parent.childNodes.length &&
    nodes.every((node, index) => node.isEqualNode(parent.childNodes[index]));
  if (!same) fill(parent, nodes);
}

const ICONS = {
  overview: "M3 12h4l3-8 4 16 3-8h4",
  devices: "M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4",
  queues: "M4 6h16M4 12h16M4 18h10M17 15l3 3-3 3",
  whatIf: "M4 7h9M17 7h3M4 17h3M11 17h9M13 4v6h4V4zM7 14v6h4v-6z",
  theme: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18v18M12 8h7M12 12h9M12 16h7",
  signOut: "M10 4H5v16h5M15 8l4 4-4 4M9 12h10",
  search: "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14M16 16l5 5",
  warning: "M12 4L2.5 20h19zM12 10v5M12 17.5v.5",
  check: "M5 12.5l4.5 4.5L19 7",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return svg;
}
