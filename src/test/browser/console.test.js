// An operator's first day, in order: each step starts from the fleet and the page that those before it left.
import "./console/first-device.js";
import "./console/fleet.js";
import "./console/commands.js";
import "./console/policy.js";
import "./console/secrets.js";
import "./console/own-keys.js";
import "./console/layout.js";
import "./console/queues.js";
import "./console/access.js";
