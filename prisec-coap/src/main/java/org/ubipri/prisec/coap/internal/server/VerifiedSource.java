package org.ubipri.prisec.coap.internal.server;

import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.RequestSource;
import org.ubipri.prisec.coap.internal.session.Reporter;

/**
 * What the serving layers know of a verified request, whether OSCORE or its transport verified it.
 */
public interface VerifiedSource extends RequestSource, EndpointContext {
  /** That of a remote exchange's latest request. */
  static VerifiedSource of(Exchange exchange) {
    return (VerifiedSource) exchange.getCurrentRequest().getSourceContext();
  }

  /** Equal for the requests under one key. */
  Object session();

  /** Equal for the sessions that come from one secret. */
  Object owner();

  /** Equal for the requests that may be blocks of one upload. */
  Object uploader();

  /** Rises in the order in which a session's requests were sent. */
  long number();

  /** Whether a number of this session is known to be that of a request which has not arrived. */
  boolean isMissing(long number);

  boolean wasRepeated();

  boolean isUnderGrant();

  /** Null until the request is admitted, and at a client. */
  @Nullable RunningRequest running();

  void report(Reporter reporter, Reason reason, String detail);
}
