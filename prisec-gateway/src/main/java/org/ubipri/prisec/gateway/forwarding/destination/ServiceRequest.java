package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;

/** An HTTP request. Its target is an encoded path and query, and its headers refuse line breaks. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ServiceRequest(HttpMethod method, String target, HttpHeaders headers, byte[] body) {

  public ServiceRequest(String method, String target, byte[] body) {
    this(HttpMethod.valueOf(method), target, new DefaultHttpHeaders(), body);
  }

  public ServiceRequest with(String header, String value) {
    headers.add(header, value);
    return this;
  }

  boolean isSafe() {
    return method.equals(HttpMethod.GET);
  }

  /** The rest may hold a key. */
  @Override
  public String toString() {
    return method.name();
  }
}
