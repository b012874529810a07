package org.ubipri.prisec.gateway.requests;

import java.io.IOException;

/** An outage whose cause is in the gateway's own words, and so may be logged. */
public final class UpstreamDown extends IOException {
  private static final long serialVersionUID = 1L;

  /** {@code predicate} follows the upstream's name, as in "refuses the password". */
  public UpstreamDown(String predicate) {
    super(predicate);
  }
}
