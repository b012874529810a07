package org.ubipri.prisec.gateway.listeners.dtls;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.crypto.SecretKey;

/** A device with the key that it had at its handshake. It stays in memory until it is released. */
public interface KeyHolder {
  /** Finds devices by the identity that they send. */
  interface Directory {
    /** It never waits. The result is empty if no device has that identity. */
    CompletableFuture<Optional<KeyHolder>> find(byte[] identity);
  }

  String device();

  /** It is shared, so nobody may destroy it. */
  SecretKey key();

  int keyBits();

  /** Equal for the holders of one key. */
  Object credential();

  boolean isCurrent();

  void release();
}
