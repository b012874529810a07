// An operator's first day, in order: each test starts from the fleet that those before it left.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { after, afterEach, before, test } from "node:test";
import { promisify } from "node:util";
import { command, launch, visit } from "./browser.js";
import { startGateway } from "./gateway.js";

const HOSTILE = `<img src=x onerror=alert(1)>"'&amp;%41;#?{a|b}`;
const folder = mkdtempSync(join(tmpdir(), "prisec-console-"));
let browser, gateway, page, requests, problems;
let isBroken = false;

const run = async (...args) => (await promisify(execFile)(...command(folder, ...args))).stdout;
const press = (key) => page.keyboard.press(key);
const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
const region = (name) => page.getByRole("region", { name, exact: true });
const dialog = () => page.getByRole("dialog");
const sees = (text, scope = page) => scope.getByText(text).first().waitFor();
const title = (name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
const hasFocus = (target) => target.evaluate((element) => element === document.activeElement);
const stored = async (id) => (await gateway.api("GET", `/devices/${encodeURIComponent(id)}`)).device;

/** After a failure the later steps would only wait for what never comes. */
function step(name, body) {
  test(name, async (t) => {
    if (isBroken) return t.skip("an earlier step failed");
    isBroken = true;
    await body(t);
    isBroken = false;
  });
}

async function open(path, name) {
  await page.goto(`${gateway.http}/console/#${path}`);
  await title(name);
}

async function signIn(token) {
  await page.getByLabel("Token", { exact: true }).fill(token);
  await press("Enter");
}

async function tabTo(target) {
  for (let tabs = 0; tabs < 60 && !(await hasFocus(target)); tabs++) await press("Tab");
  assert.ok(await hasFocus(target), `Tab does not reach ${target}`);
}

async function confirm(name) {
  await button(name, dialog()).click();
  await dialog().waitFor({ state: "detached" });
}

async function download(confirmation) {
  const [file] = await Promise.all([page.waitForEvent("download"), confirm(confirmation)]);
  await file.saveAs(join(folder, file.suggestedFilename()));
  return join(folder, file.suggestedFilename());
}

/** The share of a chart's pixels that have a colour, which axes and labels do not. */
function colouredShare(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let coloured = 0;
  for (let i = 0; i < data.length; i += 4) {
    const rgb = data.subarray(i, i + 3);
    if (data[i + 3] > 99 && Math.max(...rgb) - Math.min(...rgb) > 60) coloured++;
  }
  return coloured / (data.length / 4);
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

step("signing in takes the right token, and keeps it nowhere", async () => {
  await signIn("prisec_wrong");
  await sees("does not know this token", page.getByRole("alert"));
  await signIn(gateway.token);
  await title("Overview");
  await sees("nobody to serve yet");
  await sees("No traffic yet");

  await page.reload();
  await title("Overview");
  const readable = await page.evaluate(() => document.cookie + JSON.stringify([localStorage, sessionStorage]));
  const [cookie] = await page.context().cookies();
  assert.ok(!readable.includes(gateway.token) && !readable.includes(cookie.value));
});

step("a device is enrolled by keyboard alone, and a mistake loses nothing", async () => {
  await press("Shift+Tab");
  await tabTo(page.getByRole("link", { name: "Enrol your first device" }));
  await press("Enter");
  await sees("No devices yet");
  await tabTo(button("Enrol a device"));
  await press("Enter");
  await press("Escape");
  assert.ok(await hasFocus(button("Enrol a device")));

  await press("Enter");
  await page.getByRole("option", { name: "galaxy-core-prime" }).waitFor({ state: "attached" });
  await page.keyboard.type("lamp/");
  await tabTo(dialog().getByLabel("Environment"));
  await page.keyboard.type("Pri");
  await tabTo(dialog().getByLabel("Profile"));
  await page.keyboard.type("redmi-note-3-s");
  await tabTo(dialog().getByLabel("Id", { exact: true }));
  await press("Enter");
  await sees("may not contain a slash", dialog().getByRole("alert"));
  await press("End");
  await press("Backspace");
  await press("Enter");

  await title("lamp");
  const { environment, profile } = await stored("lamp");
  assert.deepEqual([environment, profile], ["private", "redmi-note-3-soft-aes"]);
  await sees("has not been heard yet", region("Cipher"));
});

step("downloaded credentials work, and the pages show the cipher, why, and the traffic", async () => {
  await button("Download credentials").click();
  const credentials = await download("Download");
  await open("/", "Overview");
  const socket = createSocket("udp4");
  const unprotectedGet = Buffer.from([0x40, 0x01, 0x00, 0x01]);
  socket.send(unprotectedGet, new URL(gateway.coap).port, "127.0.0.1", () => socket.close());
  const echo = await run("client", "post", `${gateway.coap}/echo`, "--credentials", credentials, "--payload", "21.5");
  assert.match(echo, /21\.5/);

  await region("Traffic by cipher").getByRole("row", { name: /^SPECK128-128-GCM .* 1$/ }).waitFor();
  await region("Refusals by cause").getByRole("row", { name: /^Unprotected .* 1$/ }).waitFor();
  await sees("Serving", region("Replicas"));
  assert.ok((await region("Traffic by cipher").locator("canvas").evaluate(colouredShare)) > 0);

  await open("/devices/lamp", "lamp");
  await sees("follows from its last offer", region("Cipher"));
  assert.match(await region("Cipher").innerText(), /SPECK128-128-GCM\s+Fastest with at least 128 key bits/);
  assert.match(await region("Costs of the alternatives").innerText(), /Chosen[^]*AES-128-GCM[^]*[\d.]+×/);
  await sees("Granted for basic, private", region("Recent events"));
});

step("a new context moves the cipher, and a block refuses until it is lifted", async () => {
  await button("Change context").click();
  await dialog().getByLabel("Environment").selectOption("public");
  await confirm("Change context");
  await sees("SPECK128-192-GCM", region("Cipher"));

  await button("Block").click();
  await confirm("Block");
  await sees("Refused", region("Cipher"));
  assert.equal((await stored("lamp")).level, "blocked");
  assert.ok(await hasFocus(button("Unblock")));
  await press("Enter");
  await confirm("Unblock");
  await sees("SPECK128-192-GCM", region("Cipher"));
});

step("what if follows each control, draws its chart, and explains bad input", async () => {
  await page.getByRole("link", { name: "Explore this decision" }).click();
  await title("What if");
  const verdict = region("Decision").getByRole("status");
  await sees("SPECK128-192-GCM", verdict);
  await page.getByLabel("Profile").selectOption("redmi-note-3");
  await sees("AES-192-GCM", verdict);
  await page.getByLabel("Level", { exact: true }).selectOption("guest");
  await page.getByLabel("Environment", { exact: true }).selectOption("private");
  await page.getByLabel("Message size, bytes").fill("4096");
  await sees(/128 key bits on redmi-note-3 at 4096 bytes/, verdict);
  assert.ok((await page.locator("canvas").evaluate(colouredShare)) > 0.005);
  await page.locator("canvas").hover();

  await page.getByLabel("Its ciphers").fill(HOSTILE);
  await sees("<img src=x", page.getByRole("alert"));
  assert.ok(await region("Decision").isHidden());
});

step("an import is all or nothing, and the list searches and pages", async () => {
  const rows = Array.from({ length: 60 }, (_, i) => `meter-${100 + i},basic,private,${i < 3 ? "LEA" : ""}`);
  const upload = (...lines) => {
    const buffer = Buffer.from(["id,level,environment,ciphers", ...lines].join("\n"));
    return page.getByLabel("CSV file").setInputFiles({ name: "fleet.csv", mimeType: "text/csv", buffer });
  };
  await open("/devices", "Devices");
  await button("Import CSV").click();
  await upload(...rows, "odd,boss,private,");
  await button("Import", dialog()).click();
  await sees("'boss'", dialog().getByRole("listitem"));
  await upload(...rows);
  await confirm("Import");
  await sees("1–25 of 61 devices");

  await page.getByRole("searchbox").fill("METER");
  await sees("1–25 of 60 devices");
  await button("Next").focus();
  for (const range of ["26–50", "51–60"]) {
    await press("Enter");
    await sees(`${range} of 60 devices`);
  }
  await page.getByRole("link", { name: "meter-159" }).click();
  await title("meter-159");
  await page.goBack();
  await button("Previous").click();
  await page.getByRole("link", { name: "meter-125" }).waitFor();

  await page.getByLabel("Level").selectOption("admin");
  await sees("No device matches");
  await button("Clear the search").click();
  await sees("1–25 of 61 devices");
});

step("unblocking brings back the level, and asks for one only if none is known", async () => {
  await gateway.api("POST", "/devices", { id: "safe", level: "blocked", environment: "private" });
  await open("/devices/safe", "safe");
  await button("Unblock").click();
  assert.equal(await dialog().getByLabel("Level").inputValue(), "");
  await dialog().getByLabel("Level").selectOption("admin");
  await confirm("Unblock");
  await button("Block").click();
  await confirm("Block");
  await button("Unblock").click();
  await sees(/the level admin/, dialog());
  await confirm("Unblock");
  const { level, minKeyBits } = await stored("safe");
  assert.deepEqual([level, minKeyBits], ["admin", 256]);
});

step("an edit keeps what another operator changed while its dialog was open", async () => {
  await button("Edit").click();
  await gateway.api("PATCH", "/devices/safe", { groups: ["vault"], ciphers: ["AES"] });
  await dialog().getByLabel("Owner").fill("rui");
  await confirm("Save");
  const { owner, groups, ciphers } = await stored("safe");
  assert.deepEqual([owner, groups, ciphers], ["rui", ["vault"], ["AES"]]);
  await button("Remove").click();
  await confirm("Remove");
});

step("a command is sent to a device and to a group, stays text, and is cancelled", async () => {
  await gateway.api("POST", "/devices", { id: "gate", groups: ["gates"], level: "basic", environment: "private" });
  await open("/devices/gate", "gate");
  await button("Send a command").click();
  await dialog().getByLabel("Payload").fill(HOSTILE);
  await confirm("Send");
  await sees(HOSTILE, region("Commands"));
  await button("Cancel", region("Commands")).click();
  await confirm("Cancel the command");
  await sees("Cancelled", region("Commands"));

  await open("/devices", "Devices");
  await button("Send to a group").click();
  await dialog().getByLabel("Group").fill("gates");
  await dialog().getByLabel("Method").selectOption("PUT");
  await dialog().getByLabel("Path").fill("/lock?for=5");
  await confirm("Send");
  const { items } = await gateway.api("GET", "/devices/gate/commands");
  assert.deepEqual(
    items.map(({ state, path, payload }) => [state, path, payload]),
    [
      ["queued", "/lock?for=5", ""],
      ["cancelled", null, HOSTILE],
    ],
  );
  await gateway.api("DELETE", "/devices/gate");
});

step("hostile names stay text on every page", async () => {
  const device = { id: HOSTILE, owner: HOSTILE, groups: ["<b>bold"], ciphers: ["LEA"] };
  await gateway.api("POST", "/devices", { ...device, level: "basic", environment: "private" });
  await open("/", "Overview");
  await page.getByRole("link", { name: HOSTILE }).click();
  await title(HOSTILE);
  await button("Edit").click();
  assert.equal(await dialog().getByLabel("Owner").inputValue(), HOSTILE);
  await confirm("Save");
  assert.equal(await page.title(), `${HOSTILE} · PRISEC`);
  assert.equal(await page.locator("main img, main b").count(), 0);

  await open("/devices", "Devices");
  await page.getByRole("searchbox").fill(HOSTILE);
  await sees(/^1 device$/);
  await page.getByRole("cell", { name: HOSTILE }).waitFor();
  assert.equal(await page.locator("main img, main b").count(), 0);
});

step("a policy is applied only after its preview, which an edit withdraws", async () => {
  await open("/what-if", "What if");
  await page.getByLabel("Policy", { exact: true }).selectOption("own");
  await button("Preview the effect").click();
  await button("Apply this policy").waitFor();
  await page.getByLabel("Policy file").fill("{ nonsense");
  assert.equal(await button("Apply this policy").count(), 0);

  await page.getByLabel("Policy", { exact: true }).selectOption("standards-only-2026-12");
  await button("Preview the effect").click();
  await region("Locked out").getByText("Which devices").click();
  const lockedOut = await region("Locked out").getByRole("link").allInnerTexts();
  assert.deepEqual(lockedOut, [HOSTILE, "meter-100", "meter-101", "meter-102"]);
  assert.match(await region("Moved").innerText(), /SPECK128-192-GCM\s+ChaCha20-Poly1305\s+1/);
  assert.equal((await gateway.api("GET", "/policy")).name, "default-2026-12");

  await button("Apply this policy").click();
  await sees("It locks out 4 devices", dialog());
  await confirm("Apply and lock out");
  await page.getByRole("option", { name: "In force: standards-only" }).waitFor({ state: "attached" });
  await open("/devices/lamp", "lamp");
  await sees("ChaCha20-Poly1305", region("Cipher"));
});

step("replacing or rotating a secret is said and confirmed first", async () => {
  const exports = async () => (await gateway.api("GET", "/audit?device=lamp&kind=admin")).items.length;
  const earlier = await exports();
  await button("Download credentials").click();
  await sees("This replaces the secret", dialog());
  await confirm("Cancel");
  assert.equal(await exports(), earlier);

  await button("Download credentials").click();
  await dialog().getByLabel("Client").selectOption("aiocoap");
  const archive = readFileSync(await download("Replace the secret and download"), "latin1");
  assert.match(archive, /^PK[^]*context\/secret\.json/);

  await button("Rotate").click();
  await dialog().getByLabel("Base cipher").selectOption("AES-256-GCM");
  await confirm("Rotate");
  await sees("Not exported", region("Enrolment"));
  assert.equal((await stored("lamp")).cipher, "AES-256-GCM");

  await button("Remove").click();
  await confirm("Remove");
  await title("Devices");
  await open("/devices/lamp", "Not found");
});

step("each page fits a phone, and the theme follows the system until it is switched", async () => {
  await page.setViewportSize({ width: 340, height: 700 });
  const pages = [["/", "Overview"], ["/devices", "Devices"], ["/what-if", "What if"]];
  for (const [path, name] of [...pages, [`/devices/${encodeURIComponent(HOSTILE)}`, HOSTILE]]) {
    await open(path, name);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), path);
  }
  await page.setViewportSize({ width: 1280, height: 720 });

  const isDark = () => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 99;
  assert.equal(await page.evaluate(isDark), false);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.locator("html[data-theme=dark]").waitFor();
  assert.equal(await page.evaluate(isDark), true);
  await button("Switch between light and dark").click();
  await page.reload();
  await title(HOSTILE);
  assert.equal(await page.evaluate(isDark), false);
});

step("the security policy stops markup, and an inline style", async () => {
  const outcome = await page.evaluate(() => {
    const probe = document.body.appendChild(document.createElement("p"));
    probe.setAttribute("style", "display: none");
    const { display } = getComputedStyle(probe);
    probe.remove();
    try {
      return [display, Reflect.set(probe, "innerHTML", "<b>")];
    } catch (error) {
      return [display, error.name];
    }
  });
  assert.deepEqual(outcome, ["block", "TypeError"]);
  await page.title();
  assert.match(problems.splice(0).join(), /Content Security Policy/);
});

step("messages that a service refuses are listed, retried and dropped", async (t) => {
  let status = 422;
  const delivered = [];
  const service = createServer(async (request, response) => {
    const body = await textOf(request);
    if (status === 204) delivered.push(body);
    response.writeHead(status).end();
  });
  t.after(() => service.close());
  await once(service.listen(0, "127.0.0.1"), "listening");
  const home = page.url();
  await open("/queues", "Queues");
  await sees("No route has a queue");

  const settings = join(folder, "home/gateway.yaml");
  const route = `routes: [{path: /r, to: "http://127.0.0.1:${service.address().port}", queue: {}}]`;
  writeFileSync(settings, readFileSync(settings, "utf8").replace(/^routes:$/m, route));
  await gateway.api("POST", "/reload");
  await gateway.api("POST", "/devices", { id: "meter", level: "basic", environment: "private" });
  const { files } = await gateway.api("POST", "/devices/meter/export", { format: "json" });
  const credentials = join(folder, "meter.json");
  writeFileSync(credentials, files["credentials.json"], { mode: 0o600 });
  for (const reading of ["one", "two"]) {
    await run("client", "post", `${gateway.coap}/r`, "--credentials", credentials, "--payload", reading);
  }

  await button("Drop message 2").click();
  await confirm("Drop");
  await sees("answered 4.22", region("Set aside"));
  status = 204;
  await button("Retry all that /r has set aside").click();
  await confirm("Retry");
  await sees("Idle", region("Routes"));
  await sees("Nothing is set aside");
  while ((await gateway.api("GET", "/queues"))[0].waiting > 0) await page.waitForTimeout(50);
  assert.deepEqual(delivered, ["one"]);
  await page.goto(home);
});

step("a page on another port, to which SameSite is no bar, can change nothing", async (t) => {
  const target = `${gateway.http}/api/v1/devices.csv`;
  const other = createServer((request, response) => {
    response.setHeader("Content-Type", "text/html");
    response.end(`<form method=post enctype=text/plain action="${target}">
      <textarea name="id,level,environment,x">\n\nforged,admin,private,x</textarea><button>Go</button></form>`);
  });
  t.after(() => other.close());
  await once(other.listen(0, "127.0.0.1"), "listening");
  const home = page.url();

  await page.goto(`http://127.0.0.1:${other.address().port}`);
  const [response] = await Promise.all([page.waitForResponse(target), button("Go").click()]);

  assert.match(await response.request().headerValue("cookie"), /prisec-session/);
  assert.equal(response.status(), 403);
  await assert.rejects(stored("forged"), /No device/);
  await page.waitForURL(target);
  await page.goto(home);
  requests.length = problems.length = 0;
});

step("a read-only token sees and previews, but is offered no change, and ends when revoked", async () => {
  const token = /prisec_[\w-]+/.exec(await run("gateway", "token", "create", "watcher", "--role", "read-only"))[0];
  await button("Sign out").click();
  await title("Sign in to PRISEC");
  assert.deepEqual(await page.context().cookies(), []);
  await signIn(token);
  await title(HOSTILE);
  assert.deepEqual(await page.locator("main").getByRole("button").allInnerTexts(), []);

  await open("/what-if", "What if");
  await page.getByLabel("Policy", { exact: true }).selectOption("default-2026-12");
  await button("Preview the effect").click();
  await sees("takes an admin token");

  await run("gateway", "token", "revoke", "watcher");
  await page.getByRole("link", { name: "Overview" }).click();
  await sees("Your session has ended");
});

step("when the gateway goes, the pages say so", async () => {
  await signIn(gateway.token);
  await title("Overview");
  await gateway.stop();
  await sees("These are the last figures", page.getByRole("alert"));
  await page.getByRole("link", { name: "Devices", exact: true }).click();
  await sees("The gateway does not answer");
  await button("Try again").waitFor();
});
