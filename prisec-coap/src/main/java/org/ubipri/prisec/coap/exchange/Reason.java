package org.ubipri.prisec.coap.exchange;

/**
 * Why a message was refused or a request failed. The set is small and fixed enough to label a
 * metric; later releases may add to it.
 */
public enum Reason {
  /** The message did not use OSCORE. */
  UNPROTECTED,
  /** The OSCORE option, or the message inside a valid tag, could not be parsed. */
  MALFORMED,
  /**
   * No context has the sender's id: a device that is not enrolled, or a grant from before a
   * restart.
   */
  UNKNOWN_CONTEXT,
  /** The tag did not verify: a wrong or rotated key, a wrong cipher, or a forgery. */
  BAD_TAG,
  /** The sequence number was seen before, or is too old to tell. */
  REPLAY,
  /** A response is forged, or answers an earlier try of its request. */
  UNMATCHED_RESPONSE,
  /** A proxy split the protected message. Only block-wise transfer inside OSCORE is supported. */
  OUTER_BLOCKWISE,
  /** OSCORE protects one pair of endpoints, not a group. */
  MULTICAST,
  /**
   * An option cannot be protected, or one outside the protection is critical and not understood.
   */
  UNSUPPORTED_OPTION,
  /** The user is Blocked here. */
  BLOCKED,
  /** The policy does not allow the base context's cipher here, and the device has no grant. */
  BELOW_FLOOR,
  /** No backend that the policy allows can run the context's cipher here. */
  NO_BACKEND,
  /** The device offers no cipher that the policy allows here. */
  NO_COMMON_CIPHER,
  /** A grant request was malformed, out of date, or not sent under the base context. */
  BAD_OFFER,
  /** The device was removed, or its key rotated, while it had an exchange open. */
  REVOKED,
  /** The application did not say what level and environment the device has. */
  ACCESS_UNKNOWN,
  /** The context store failed, so no sequence number could be reserved. */
  STORE_FAILED,
  /** Another process now owns the base context. */
  OWNERSHIP_LOST,
  /** The key has protected all the messages that it may. */
  KEY_EXHAUSTED,
  /** A resource's reply imitated one of the protocol's signals, and became 5.00. */
  IMITATED_SIGNAL,
  /**
   * A block of an upload cannot be joined, or one was asked of a response that is no longer held.
   */
  TRANSFER_LOST,
  /** The device has too many unfinished block-wise uploads. */
  TOO_MANY_TRANSFERS,
  /** The device or its address is over a limit of the server's {@link Throttle}. */
  RATE_LIMITED,
  /** There is no usable grant, and none could be had. The request did not run. */
  NO_GRANT,
  /** The request may or may not have run, and was not safe to repeat. */
  OUTCOME_UNKNOWN,
  /** The server's memory is full of devices that are active, so it cannot take another. */
  NO_ROOM,

  /** A handshake named an identity that no device has. */
  UNKNOWN_IDENTITY,

  /** A handshake named a device, and did not prove its key. Anyone can cause that. */
  WRONG_KEY,

  /** A handshake failed otherwise, as when the client offers no suite that the server has. */
  HANDSHAKE_FAILED,

  /** The policy demands forward secrecy here, and the offer, base context or suite has none. */
  NO_FORWARD_SECRECY
}
