import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import {
  HOSTILE, button, confirm, dialog, download, gateway, hasFocus, open, page, press, region, run, sees, signIn,
  step, stored, tabTo, title,
} from "./session.js";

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

  const post = (...flags) => run("client", "post", `${gateway.coap}/echo`, "--credentials", credentials, "--payload", "1", ...flags);
  assert.match(await region("Enrolment").innerText(), /Forward secrecy\s+Yes/);
  await post("--no-grants");
  await sees("Stopped", region("Enrolment"));
  await sees("stopped using forward secrecy", region("Status"));
  await open("/devices", "Devices");
  await sees("Forward secrecy stopped");
  await post();
  await open("/devices/lamp", "lamp");
  await region("Enrolment").getByText("Yes", { exact: true }).waitFor();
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
