package org.ubipri.prisec.coap.internal.session;

import java.util.List;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Option;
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
    UNKNOWN,
    /** Unknown, but a copy may settle it. */
    COPY_WANTED
  }

  /**
   * It ran. Only its response's parts are kept, since every unsafe request leaves one.
   *
   * @param exit the request's path, if the device was Blocked by then and that was its exit
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Replied(
      ResponseCode code, List<Option> options, byte[] payload, @Nullable List<String> exit)
      implements RequestOutcome {
    public Replied(Response response, @Nullable List<String> exit) {
      this(response.getCode(), response.getOptions().asSortedList(), response.getPayload(), exit);
    }

    public Replied(Response response) {
      this(response, null);
    }

    /** A new one each time, since a response can be sent only once. */
    public Response toResponse() {
      Response response = new Response(code);
      response.getOptions().addOptions(options);
      response.setPayload(payload);
      return response;
    }

    /** Without the plaintext. */
    @Override
    public String toString() {
      return "Replied[" + code + "]";
    }
  }
}
