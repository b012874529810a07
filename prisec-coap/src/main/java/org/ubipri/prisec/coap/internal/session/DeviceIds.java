package org.ubipri.prisec.coap.internal.session;

import org.ubipri.prisec.coap.context.ContextStore;

/** Keeps grants off the sender ids of devices, also of those that the store has not in memory. */
record DeviceIds(ContextStore store) {
  /** It may say so of a few ids that are free. Throws {@code ProtectionException}. */
  boolean mayBeTaken(byte[] id) {
    try {
      return store.findBySenderId(id, null).isPresent() || store.fetch(id, null).isPresent();
    } catch (RuntimeException e) {
      throw BaseContexts.storeFailure(e);
    }
  }

  /** Runs the action, now or on the store's thread, if a device has the id. */
  void ifTaken(byte[] id, Runnable action) {
    Runnable check = () -> store.findBySenderId(id, null).ifPresent(device -> action.run());
    try {
      check.run();
      store.fetch(id, null).ifPresent(fetched -> fetched.thenRun(check));
    } catch (RuntimeException unavailable) {
      // The next sweep asks again.
    }
  }
}
