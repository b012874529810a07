package org.ubipri.prisec.coap.internal.session;

import org.eclipse.californium.core.coap.Response;

/** What a server knows of a request that a device asks about. */
public sealed interface Finding {

  /** All that can be said without the request's response. */
  enum Bare implements Finding {
    /** It has not run, and never will. */
    NOT_RUN,
    /** It ran, and its response is gone. */
    LOST,
    UNKNOWN
  }

  /** It ran. The response is a copy that is never sent itself. */
  record Replied(Response response) implements Finding {
    /** Without the message, which would print its plaintext. */
    @Override
    public String toString() {
      return "Replied[" + response.getCode() + "]";
    }
  }
}
