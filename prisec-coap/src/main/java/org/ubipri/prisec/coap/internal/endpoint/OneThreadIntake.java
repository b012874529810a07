package org.ubipri.prisec.coap.internal.endpoint;

import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps a datagram on the thread that has it. Californium would queue it to be parsed, and again
 * for its exchange. Whatever the exchange then starts is queued as usual, since a resource may wait
 * for it.
 */
final class OneThreadIntake {
  private static final ThreadLocal<Caught> CAUGHT = ThreadLocal.withInitial(Caught::new);

  private static final class Caught {
    @Nullable Object endpoint;
    @Nullable Runnable task;
  }

  private OneThreadIntake() {}

  /** Runs the step that gives an endpoint a datagram, then its parsing, and then its exchange. */
  static void run(Object endpoint, Runnable receive) {
    Caught caught = CAUGHT.get();
    if (caught.endpoint != null) {
      // A connector in memory may deliver while it sends.
      receive.run();
      return;
    }
    Runnable parse = catching(caught, endpoint, receive);
    Runnable exchange = parse == null ? null : catching(caught, endpoint, parse);
    if (exchange != null) {
      exchange.run();
    }
  }

  /** Returns whether a task that was meant for the endpoint's executor will be run here. */
  static boolean takes(Object endpoint, Runnable task) {
    Caught caught = CAUGHT.get();
    if (!endpoint.equals(caught.endpoint) || caught.task != null) {
      return false;
    }
    caught.task = task;
    return true;
  }

  private static @Nullable Runnable catching(Caught caught, Object endpoint, Runnable step) {
    caught.endpoint = endpoint;
    try {
      step.run();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(OneThreadIntake.class).warn("Receiving a datagram failed", e);
    } finally {
      caught.endpoint = null;
    }
    Runnable task = caught.task;
    caught.task = null;
    return task;
  }
}
