import assert from "node:assert/strict";
import { HOSTILE, button, open, page, step, title } from "./session.js";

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
