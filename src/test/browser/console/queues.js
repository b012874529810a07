import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { button, confirm, folder, gateway, open, page, region, run, sees, step } from "./session.js";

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
