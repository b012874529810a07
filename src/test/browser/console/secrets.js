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

  await button("Download credentials").click();
  await dialog().getByLabel("Client").selectOption("libcoap");
  await dialog().getByLabel("Wireshark").selectOption("Add its table");
  await button("Replace the secret and download", dialog()).click();
  await sees("libcoap runs only AES-CCM-16-64-128", dialog());
  await confirm("Cancel");
  await gateway.api("POST", "/devices/lamp/rotate", { cipher: "AES-CCM-16-64-128" });
  await sees("Not exported", region("Enrolment"));
  await button("Download credentials").click();
  await dialog().getByLabel("Client").selectOption("libcoap");
  await dialog().getByLabel("Wireshark").selectOption("Add its table");
  assert.match(readFileSync(await download("Download"), "latin1"), /^PK[^]*oscore\.conf[^]*oscore_contexts/);

  await button("Edit").click();
  await dialog().getByLabel("Exception").selectOption("128");
  await dialog().getByLabel("Challenge").selectOption("none");
  await confirm("Save");
  await sees("128 key bits accepted", region("Context"));
  await sees("Waived", region("Enrolment"));
  await open("/", "Overview");
  await sees("Keys under the floor are accepted from 1 device. The challenge is waived for 1 device.");
  await open("/devices/lamp", "lamp");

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
