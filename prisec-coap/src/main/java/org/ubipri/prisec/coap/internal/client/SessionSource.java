package org.ubipri.prisec.coap.internal.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Verdict;

/** What the calling layers ask of their endpoint. A server too sends requests, to its devices. */
public interface SessionSource {
  /** Applies the current rules, at this endpoint and at this moment. */
  Verdict judge(OscoreSession session);

  /**
   * The session for a request, at once or when a grant has been got. A failure is a {@code
   * ProtectionException}, or a {@link GrantDenial}.
   *
   * @param outdated the session that the last try used and the peer turned down, if any
   * @param patience how old a grant request may be for the caller to wait for it
   */
  CompletableFuture<OscoreSession> sessionToward(
      EndpointContext destination, @Nullable OscoreSession outdated, Duration patience);

  /** An unprotected reply claims that the peer has lost a session. Anyone can send one. */
  void distrust(OscoreSession session);
}
