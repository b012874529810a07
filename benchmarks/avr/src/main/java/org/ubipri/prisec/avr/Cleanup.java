package org.ubipri.prisec.avr;

import org.ubipri.prisec.error.UnavailableException;

/** An action that runs when it is closed, or when the user interrupts the process before that. */
public final class Cleanup implements AutoCloseable {
  private final Runnable action;
  private final Thread onExit;

  /** The action must bear running twice, and in two threads at once. */
  public Cleanup(Runnable action) {
    this.action = action;
    this.onExit = new Thread(action);
    try {
      Runtime.getRuntime().addShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      action.run();
      throw new UnavailableException("The run was interrupted.", exiting);
    }
  }

  @Override
  public void close() {
    action.run();
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      // The hook has started, and finds nothing left to do.
    }
  }
}
