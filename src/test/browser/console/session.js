// The gateway and the page that all steps share, and what an operator does on a page.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { promisify } from "node:util";
import { command, launch, visit } from "../browser.js";
import { startGateway } from "../gateway.js";

export const HOSTILE = `<img src=x onerror=alert(1)>"'&amp;%41;#?{a|b}`;
export const folder = mkdtempSync(join(tmpdir(), "prisec-console-"));
let browser;
export let gateway, page, requests, problems;
let isBroken = false;

export const run = async (...args) => (await promisify(execFile)(...command(folder, ...args))).stdout;
export const press = (key) => page.keyboard.press(key);
export const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
export const region = (name) => page.getByRole("region", { name, exact: true });
export const dialog = () => page.getByRole("dialog");
export const sees = (text, scope = page) => scope.getByText(text).first().waitFor();
export const title = (name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
export const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
export const stored = async (id) => (await gateway.api("GET", `/devices/${encodeURIComponent(id)}`)).device;

/** After a failure the later steps would only wait for what never comes. */
export function step(name, body) {
  test(name, async (t) => {
    if (isBroken) return t.skip("an earlier step failed");
    isBroken = true;
    await body(t);
    isBroken = false;
  });
}

export async function open(path, name) {
  await page.goto(`${gateway.http}/console/#${path}`);
  await title(name);
}

export async function signIn(token) {
  await page.getByLabel("Token", { exact: true }).fill(token);
  await press("Enter");
}

export async function tabTo(target) {
  for (let tabs = 0; tabs < 60 && !(await hasFocus(target)); tabs++) await press("Tab");
  assert.ok(await hasFocus(target), `Tab does not reach ${target}`);
}

export async function confirm(name) {
  await button(name, dialog()).click();
  await dialog().waitFor({ state: "detached" });
}

export async function download(confirmation) {
  const [file] = await Promise.all([page.waitForEvent("download"), confirm(confirmation)]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return join(folder, file.suggestedFilename());
}

before(async () => {
  [browser, gateway] = await Promise.all([launch(), startGateway(folder)]);
  ({ page, requests, problems } = await visit(browser, gateway.http, { colorScheme: "light" }));
  page.setDefaultTimeout(20_000);
});

// Chromium logs each violation of the security policy, and also each refusal that a test provokes.
afterEach(() => {
  const unexpected = problems.splice(0).filter((problem) => !problem.startsWith("Failed to load resource"));
  assert.deepEqual(unexpected, []);
  assert.deepEqual(requests.filter((url) => !url.startsWith(gateway.http)), []);
});

after(async () => {
  await Promise.all([browser?.close(), gateway?.stop()]);
  rmSync(folder, { recursive: true });
});
