import assert from "node:assert/strict";
import { HOSTILE, button, confirm, dialog, gateway, open, region, sees, step } from "./session.js";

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
