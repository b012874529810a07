package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.HttpHeaders;

/** An HTTP response with its body inflated, or with none if it was {@code streamed} to a sink. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ServiceReply(int status, HttpHeaders headers, byte[] body, boolean streamed) {

  /** The rest may hold a token. */
  @Override
  public String toString() {
    return "HTTP " + status;
  }
}
