import assert from "node:assert/strict";
import { HOSTILE, button, confirm, dialog, gateway, open, page, press, sees, step, stored, title } from "./session.js";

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
  await upload("weak,basic,public,AES-128-GCM");
  await dialog().getByLabel("Dry run").selectOption("true");
  await button("Import", dialog()).click();
  await sees("The policy would refuse 1 of the devices.", dialog());
  await press("Escape");
  await button("Import CSV").click();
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
