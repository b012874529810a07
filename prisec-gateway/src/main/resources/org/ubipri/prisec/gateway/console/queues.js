// The routes' queues, and the messages that were set aside.
import { api, poll } from "./api.js";
import { fill, h, update } from "./dom.js";
import { count, counted, size } from "./format.js";
import { ask } from "./forms.js";
import { badge, button, card, deviceLink, empty, failure, heading, muted, name, table, toast, when } from "./widgets.js";

/** @import { Queue, SetAside, Visit } from "./types.js" */
/** @typedef {(chosen: Record<string, string>, what: string) => HTMLElement | false} Actions */

const PERIOD_MS = 2000;
const LISTED = 50;

/** @param {Queue} queue */
function stateOf({ maxBytes, problem, waiting }) {
  if (maxBytes === null) return [badge("No queue", "warn"), h("small", {}, "The settings give this route no queue.")];
  if (problem !== null) return [badge("Failing", "bad"), h("small", {}, problem)];
  return badge(waiting > 0 ? "Delivering" : "Idle", "good");
}

/**
 * @param {Queue[]} queues
 * @param {Actions} actions
 */
function queueTable(queues, actions) {
  if (queues.length === 0) {
    return empty("queues", "No route has a queue", "Give a route 'queue' in gateway.yaml to keep its messages through outages.");
  }
  return table(
    "Queues",
    ["Route", "State", ["Waiting", "number"], "Oldest", "Room taken", "Set aside"],
    queues.map((queue) => [
      name(queue.route),
      stateOf(queue),
      count(queue.waiting),
      queue.oldest === null ? muted("–") : when(queue.oldest),
      queue.maxBytes === null ? muted("–") : `${Math.floor((100 * queue.bytes) / queue.maxBytes)}% of ${size(queue.maxBytes)}`,
      [count(queue.setAside), queue.setAside > 0 && actions({ route: queue.route }, `all that ${queue.route} has set aside`)],
    ]),
    "stacked",
  );
}

/**
 * @param {SetAside[]} messages
 * @param {Actions} actions
 */
function setAsideTable(messages, actions) {
  if (messages.length === 0) {
    return empty("check", "Nothing is set aside", "Messages that a service refuses, or that expire, will be listed here.");
  }
  return table(
    "Set aside",
    ["Message", "Route", "Device", "Received", "Cause"],
    messages.map(({ id, route, device, receivedAt, cause }) => [
      [`${id}`, actions({ id: `${id}` }, `message ${id}`)],
      name(route),
      deviceLink(device, `message ${id}`),
      when(receivedAt),
      cause,
    ]),
    "stacked",
  );
}

/** @param {Visit} visit */
export async function queuesPage({ identity, signal }) {
  const [trouble, queues, setAside] = [h("div"), h("div"), h("div")];

  /** @param {unknown} error */
  const report = (error) => fill(trouble, error !== null && failure(error, "These are the last figures."));

  /** @type {Actions} */
  function actions(chosen, what) {
    /** @type {(verb: string, done: string, call: [string, string], advice: string) => HTMLElement} */
    const offer = (verb, done, [method, path], advice) => {
      const action = async () => {
        const { messages } = await api(method, `${path}?${new URLSearchParams(chosen)}`);
        toast(`${done} ${counted(messages, "message")}.`);
      };
      const element = button(verb, async () => {
        const question = { title: [`${verb} `, name(what), "?"], confirm: verb, danger: method === "DELETE", action };
        if (await ask(question, h("p", {}, advice))) await load(false).catch(report);
      });
      element.dataset.key = element.ariaLabel = `${verb} ${what}`;
      return element;
    };
    return (
      identity.role === "admin" &&
      h(
        "div",
        { class: "actions" },
        offer("Retry", "Queued", ["POST", "/queues/set-aside/retry"], "The service may have had later messages already."),
        offer("Drop", "Dropped", ["DELETE", "/queues/set-aside"], "This cannot be undone."),
      )
    );
  }

  /** @param {boolean} background */
  async function load(background) {
    /** @type {[Queue[], {items: SetAside[], next: string | null}]} */
    const [all, page] = await Promise.all([
      api("GET", "/queues", { signal, background }),
      api("GET", `/queues/set-aside?limit=${LISTED}`, { signal, background }),
    ]);
    update(queues, queueTable(all, actions));
    update(setAside, setAsideTable(page.items, actions), page.next !== null && h("p", {}, muted(`These are the oldest ${LISTED}.`)));
  }

  await load(false);
  poll(PERIOD_MS, signal, () => load(true), report);
  return [
    heading("Queues", "Messages that the gateway has accepted, and has yet to deliver."),
    trouble,
    card("Routes", queues),
    card("Set aside", setAside),
  ];
}
