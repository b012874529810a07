package org.ubipri.prisec.selection;

/**
 * Whether a device's grants come from a key exchange. Without one, whoever later learns its secret
 * can read what it has sent.
 */
public enum ForwardSecrecy {
  /** The device brings no key exchange. */
  NONE,
  /** It brings one, and does without if its server is too old for it. */
  PREFERRED,
  /** It takes no grant without one. In a server's terms, nothing else is served. */
  REQUIRED
}
