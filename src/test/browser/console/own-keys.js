import assert from "node:assert/strict";
import { button, confirm, dialog, download, gateway, open, page, region, sees, step, stored, title } from "./session.js";

const SECRET = "0102030405060708090a0b0c0d0e0f10";
const type = (label, text) => dialog().getByLabel(label, { exact: true }).fill(text);
const choose = (label, value) => dialog().getByLabel(label, { exact: true }).selectOption(value);

step("a device's own keys are taken, replaced and never shown", async () => {
  await open("/devices", "Devices");
  await button("Enrol a device").click();
  await type("Id", "factory");
  await choose("Keys", "oscore");
  await type("Master secret", SECRET.slice(2));
  await type("Recipient id", "01");
  await button("Enrol", dialog()).click();
  await sees("has 120 bits", dialog());
  await type("Master secret", SECRET);
  await confirm("Enrol");
  await title("factory");
  await sees("Its own keys", region("Enrolment"));
  assert.equal((await stored("factory")).cipher, "AES-CCM-16-64-128");
  assert.ok(!(await page.content()).includes(SECRET));

  await button("Rotate").click();
  await choose("Keys", "dtls");
  await type("Identity", "<b>urn:factory");
  await type("Pre-shared key", "a phrase of twenty-six, ok");
  await choose("Written as", "pskText");
  await confirm("Rotate");
  await sees("<b>urn:factory", region("Enrolment"));
  await sees("208 bits", region("Enrolment"));

  await button("Download credentials").click();
  await sees("It has keys of its own", dialog());
  await download("Replace its own keys and download");
  assert.equal((await stored("factory")).ownKeys, null);
  await gateway.api("DELETE", "/devices/factory");
});

step("an import's notes stay until they are read", async () => {
  const header = "id,level,environment,master_secret,sender_id,recipient_id,id_context";
  const rows = ["aa", "bb"].map((context) => `twin-${context},basic,private,${SECRET},01,,${context}`);
  const buffer = Buffer.from([header, ...rows].join("\n"));
  await open("/devices", "Devices");
  await button("Import CSV").click();
  await page.getByLabel("CSV file").setInputFiles({ name: "keys.csv", mimeType: "text/csv", buffer });
  await button("Import", dialog()).click();
  await sees("Line 3 has the same sender_id as line 2");
  await confirm("Close");
  for (const id of ["twin-aa", "twin-bb"]) await gateway.api("DELETE", `/devices/${id}`);
});
