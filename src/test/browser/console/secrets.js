import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { button, confirm, dialog, download, gateway, open, region, sees, step, stored, title } from "./session.js";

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
