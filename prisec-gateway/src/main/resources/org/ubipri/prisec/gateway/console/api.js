// Talks to the gateway. A session is a cookie that scripts cannot read, and a proof that only this
// origin holds; the gateway wants both, so another site's request counts for nothing.

const PROOF = "prisec-proof";
const SESSION = "/console/session";
const READ_PATIENCE_MS = 20_000;

/** Fires "ended" when the gateway no longer knows the session. */
export const session = new EventTarget();

/** A refusal, or with status 0 a gateway that did not answer. */
export class Problem extends Error {
  /**
   * @param {string} detail
   * @param {number} status
   * @param {string[]} rows what is wrong with each row of an import
   */
  constructor(detail, status, rows = []) {
    super(detail);
    this.status = status;
    this.rows = rows;
  }
}

/**
 * @typedef {object} Options
 * @property {object} [json]
 * @property {string | Blob} [body]
 * @property {AbortSignal} [signal]
 * @property {boolean} [background] whether the page asks by itself, which lets a session fall idle
 * @property {string} [token] in place of the session
 * @property {string} [key] by which the gateway knows a repeat
 */

/**
 * @param {string} method
 * @param {string} path
 * @param {Options} options
 */
export async function request(method, path, { json, body, signal, background, token, key } = {}) {
  const proof = localStorage.getItem(PROOF);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : { "Prisec-Proof": proof ?? "none" });
  if (json) headers.set("Content-Type", "application/json");
  if (key) headers.set("Idempotency-Key", key);
  if (background) headers.set("Prisec-Background", "1");
  // A change is never given up on, because it might still be made.
  const limits = [signal ?? [], method === "GET" ? AbortSignal.timeout(READ_PATIENCE_MS) : []].flat();
  let response;
  try {
    const content = json ? JSON.stringify(json) : body;
    response = await fetch(path, { method, headers, body: content, signal: AbortSignal.any(limits) });
  } catch {
    signal?.throwIfAborted();
    throw new Problem("The gateway does not answer. Check that it runs, and your connection.", 0);
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  if (response.status === 401 && !token && proof === localStorage.getItem(PROOF)) {
    localStorage.removeItem(PROOF);
    session.dispatchEvent(new Event("ended"));
  }
  throw new Problem(problem.detail ?? `The answer was HTTP ${response.status}.`, response.status, problem.rows);
}

/**
 * Calls a route below /api/v1.
 * @param {string} method
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>} the reply, whose type the caller states
 */
export async function api(method, path, options) {
  const response = await request(method, `/api/v1${path}`, options);
  return response.status === 204 ? null : response.json();
}

/** @param {string} id */
export function devicePath(id) {
  return `/devices/${encodeURIComponent(id)}`;
}

/** @param {string} token */
export async function signIn(token) {
  const response = await request("POST", SESSION, { token });
  localStorage.setItem(PROOF, (await response.json()).proof);
}

export async function signOut() {
  await request("DELETE", SESSION);
  localStorage.removeItem(PROOF);
}

/** @returns {Promise<import("./types.js").Identity | null>} */
export async function identify() {
  return localStorage.getItem(PROOF) ? (await request("GET", SESSION)).json() : null;
}

/**
 * Calls back when another tab signs in or out.
 * @param {() => void} listener
 */
export function onSessionChange(listener) {
  addEventListener("storage", (event) => {
    if (event.key === PROOF) listener();
  });
}

/**
 * Repeats a task while the tab can be seen, until the signal aborts.
 * @param {number} periodMs
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} task
 * @param {(error: unknown) => void} report hears of each failure, and null after each success
 */
export async function poll(periodMs, signal, task, report) {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, periodMs));
    if (signal.aborted) return;
    if (!document.hidden) await task().then(() => report(null), report);
  }
}
