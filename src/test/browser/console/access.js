import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import {
  HOSTILE, button, gateway, open, page, problems, requests, run, sees, signIn, step, stored, title,
} from "./session.js";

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
