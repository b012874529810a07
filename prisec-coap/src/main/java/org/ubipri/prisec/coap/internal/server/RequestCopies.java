package org.ubipri.prisec.coap.internal.server;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.session.OscoreSession;

/** Counts the copies of one protected request, and keeps none of its content. */
final class RequestCopies {
  private final OscoreSession session;
  private final long number;
  private int repeats;

  RequestCopies(OscoreSession session, long number) {
    this.session = session;
    this.number = number;
  }

  boolean areOf(OscoreSession otherSession, long otherNumber) {
    return session.equals(otherSession) && number == otherNumber;
  }

  /** Counts a retransmission, and returns how many there have been. */
  synchronized int countRepeat() {
    return ++repeats;
  }

  synchronized boolean wasRepeated() {
    return repeats > 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RequestCopies it && areOf(it.session, it.number);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(number);
  }
}
