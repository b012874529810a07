package org.ubipri.prisec.comparison.coap;

import java.util.concurrent.atomic.AtomicLong;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.DeviceContext;

/** A device's side of its context. Nothing is stored, since the secret dies with the run. */
record MemoryContext(Credentials credentials, AtomicLong next) implements DeviceContext {
  MemoryContext(Credentials credentials) {
    this(credentials, new AtomicLong());
  }

  @Override
  public long reserve(int count) {
    return next.getAndAdd(count);
  }
}
