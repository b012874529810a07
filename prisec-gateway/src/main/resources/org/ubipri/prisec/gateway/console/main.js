// The frame around the pages, and the way from an address to its page.
import { Problem, identify, onSessionChange, session, signOut } from "./api.js";
import { devicePage } from "./device.js";
import { devicesPage } from "./devices.js";
import { fill, h, icon } from "./dom.js";
import { messageOf } from "./format.js";
import { overviewPage } from "./overview.js";
import { queuesPage } from "./queues.js";
import { signInPage } from "./sign-in.js";
import { applyTheme, switchTheme } from "./theme.js";
import { whatIfPage } from "./what-if.js";
import { badge, button, empty, failure, heading, name } from "./widgets.js";

/** @import { Identity, Visit } from "./types.js" */

/** @type {[string, string, import("./dom.js").IconName][]} */
const SECTIONS = [
  ["", "Overview", "overview"],
  ["devices", "Devices", "devices"],
  ["queues", "Queues", "queues"],
  ["what-if", "What if", "whatIf"],
];

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const main = h("main");
/** @type {Identity | null} */
let identity = null;
let leaving = new AbortController();

/** Stops the page that is shown, and gives the signal for the next. */
function leave() {
  leaving.abort();
  leaving = new AbortController();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  return leaving.signal;
}

/** @param {Identity} who */
function frame(who) {
  const links = SECTIONS.map(([path, label, picture]) => h("a", { href: `#/${path}` }, icon(picture), label));
  /** @type {(picture: import("./dom.js").IconName, label: string, action: () => void) => HTMLElement} */
  const tool = (picture, label, action) => {
    const element = button([icon(picture)], action, "quiet");
    element.ariaLabel = element.title = label;
    return element;
  };
  return h(
    "header",
    { class: "top" },
    button("Skip to the page", () => main.querySelector("h1")?.focus(), "skip"),
    h("span", { class: "brand" }, h("img", { src: "logo.svg", alt: "" }), "PRISEC"),
    h("nav", { "aria-label": "Pages" }, links),
    h(
      "div",
      { class: "account" },
      who.role === "read-only" && badge("Read-only", "warn"),
      h("span", { class: "muted", title: "The token that you signed in with" }, name(who.name)),
      tool("theme", "Switch between light and dark", switchTheme),
      tool("signOut", "Sign out", () => {
        signOut().then(
          () => showSignIn(""),
          (error) => main.prepend(failure(error, "You are still signed in.")),
        );
      }),
    ),
  );
}

/**
 * @param {string} path
 * @param {Visit} visit
 * @returns {Promise<Node[]>}
 */
async function pageAt(path, visit) {
  const device = /^\/devices\/([^/]+)$/.exec(path);
  if (device) return devicePage(decodeURIComponent(device[1]), visit);
  if (path === "/devices") return devicesPage(visit);
  if (path === "/queues") return queuesPage(visit);
  if (path === "/what-if") return whatIfPage(visit);
  if (path === "/" || path === "") return overviewPage(visit);
  throw new Problem("The console has no page at this address.", 404);
}

/**
 * @param {unknown} error
 * @param {() => void} retry
 */
function errorPage(error, retry) {
  const missing = error instanceof URIError || (error instanceof Problem && error.status === 404);
  const state = missing
    ? empty("search", "There is nothing here", messageOf(error), h("a", { href: "#/devices" }, "Search the devices"))
    : empty("warning", "This page could not be loaded", messageOf(error), button("Try again", retry, "primary"));
  return [heading(missing ? "Not found" : "Something is wrong", ""), h("div", { class: "card" }, state)];
}

async function showPage() {
  if (!identity) return;
  const signal = leave();
  const [path, ...query] = location.hash.slice(1).split("?");
  for (const link of app.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${path.split("/")[1] ?? ""}` ? "page" : null;
  }
  main.ariaBusy = "true";
  const visit = { identity, query: new URLSearchParams(query.join("?")), signal };
  const content = await pageAt(path, visit).catch((error) => errorPage(error, showPage));
  if (signal.aborted) return;
  main.ariaBusy = "false";
  main.replaceChildren(...content);
  const title = main.querySelector("h1");
  document.title = `${title?.textContent} · PRISEC`;
  scrollTo(0, 0);
  title?.focus({ preventScroll: true });
}

/** @param {string} reason */
function showSignIn(reason) {
  leave();
  identity = null;
  document.title = "Sign in · PRISEC";
  fill(main);
  fill(app, signInPage(reason, start));
  app.querySelector("input")?.focus();
}

async function start() {
  try {
    identity = await identify();
  } catch (error) {
    if (!(error instanceof Problem && error.status === 401)) fill(app, h("main", {}, errorPage(error, start)));
    return;
  }
  if (!identity) return showSignIn("");
  fill(app, frame(identity), main);
  await showPage();
}

applyTheme();
addEventListener("hashchange", showPage);
session.addEventListener("ended", () => showSignIn("Your session has ended. Sign in to carry on where you were."));
onSessionChange(start);
start();
