import assert from "node:assert/strict";
import { HOSTILE, button, confirm, dialog, gateway, open, page, region, sees, step } from "./session.js";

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
