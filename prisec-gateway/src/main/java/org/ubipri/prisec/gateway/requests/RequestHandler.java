package org.ubipri.prisec.gateway.requests;

/** What answers the requests under one path. */
public interface RequestHandler {
  /**
   * Answers now or later, and never blocks.
   *
   * @throws Failure if it will not answer at all
   */
  void handle(DeviceRequest request);

  /** How many requests have yet to be answered. */
  default int underWay() {
    return 0;
  }

  /** Answers those requests now, with an error. */
  default void giveUp() {}

  /** Called about once a second. */
  default void tick() {}

  /** It is no longer in use. Requests that it has sent still finish. */
  default void retire() {}
}
