package org.ubipri.prisec.coap.internal.session;

import java.util.List;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;

/** What a server knows of a request that a device asks about. */
public sealed interface RequestOutcome {

  /** All that can be said without the request's response. */
  enum Bare implements RequestOutcome {
    /** It has not run, and never will. */
    NOT_RUN,
    /** It ran, and its response is gone. */
    LOST,
    UNKNOWN
  }

  /**
   * It ran. The response is a copy that is never sent itself.
   *
   * @param exit the request's path, if the device was Blocked by then and that was its exit
   */
  record Replied(Response response, @Nullable List<String> exit) implements RequestOutcome {
    public Replied(Response response) {
      this(response, null);
    }

    /** Without the message, which would print its plaintext. */
    @Override
    public String toString() {
      return "Replied[" + response.getCode() + "]";
    }
  }
}
