// What the causes of refusal mean to an operator.
import { capital } from "./format.js";

const MEANINGS = new Map([
  ["unprotected", "Sent without OSCORE"],
  ["malformed", "The message could not be parsed"],
  ["unknown context", "Not enrolled, or a grant from before a restart"],
  ["bad tag", "Old credentials, or a forgery"],
  ["unknown identity", "A DTLS handshake with an identity that no device has"],
  ["wrong key", "A DTLS handshake with an old key, or a forgery"],
  ["handshake failed", "A DTLS client without a suite that the gateway has"],
  ["replay", "A sequence number that was seen before"],
  ["outer blockwise", "Split into blocks outside OSCORE"],
  ["multicast", "Sent to a group address"],
  ["unsupported option", "An option that cannot be protected"],
  ["blocked", "The user is Blocked here"],
  ["below floor", "A stock client's cipher or DTLS suite is not allowed here"],
  ["no common cipher", "The device offers no allowed cipher"],
  ["no forward secrecy", "The policy demands a key exchange that the device does not make"],
  ["bad offer", "A malformed or outdated grant request"],
  ["revoked", "The device was removed or rotated"],
  ["access unknown", "The device's context could not be looked up"],
  ["store failed", "The database could not be used"],
  ["no room", "The heap is full of active devices"],
  ["ownership lost", "Another replica has taken the device over"],
  ["key exhausted", "A key has reached its usage limit"],
  ["transfer lost", "A block of a transfer that is no longer held"],
  ["rate limited", "The device or its address sends too fast"],
  ["too many transfers", "Too many unfinished block-wise uploads"],
  ["no route", "No route has the path"],
  ["no command", "A confirmation of a command that the device does not have"],
  ["not allowed", "The route is not for this device"],
  ["bad method", "The route does not take the method"],
  ["bad request", "The route cannot pass the request on as it is"],
  ["bad format", "The route does not take the content format"],
  ["device busy", "The device has too many requests under way"],
  ["route busy", "The route's queue is full"],
  ["upstream failed", "The service behind the route failed"],
  ["upstream timeout", "The service behind the route was too slow"],
  ["api unauthorized", "A wrong token, or a session that had ended"],
  ["api forbidden", "A read-only token's change, or another site's request"],
]);

/**
 * @param {string} cause such as BAD_TAG
 * @returns {{title: string, meaning: string | undefined}}
 */
export function describeCause(cause) {
  const words = cause.toLowerCase().replaceAll(/[_-]/g, " ");
  return { title: capital(words.replace(/^api /, "Admin API: ")), meaning: MEANINGS.get(words) };
}
