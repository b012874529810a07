package org.ubipri.prisec.gateway.keys;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.KeyChange;

/**
 * How gateways that each have a copy of the keyring agree on the key that seals, lest one seal what
 * another cannot open. The defaults are for a gateway with nobody to agree with.
 */
public interface KeyAgreement {
  default Optional<String> sealingKey() {
    return Optional.empty();
  }

  /** The key that is to seal once every gateway has it. */
  default Optional<String> nextKey() {
    return Optional.empty();
  }

  /** How a rotation's key enters the keyring. With nobody to wait for, it seals at once. */
  default KeyChange addition() {
    return KeyChange.rotate();
  }

  /** Call it inside a write, as the next. */
  default void sealWith(String key) {}

  default void propose(String key) {}

  /** The names of the gateways that lack a key: those that run, or else all that are listed. */
  default List<String> lacking(String key, boolean onlyRunning) {
    return List.of();
  }

  default String adviceOnMissingFile() {
    return "Put it back.";
  }
}
