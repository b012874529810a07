package org.ubipri.prisec.gateway.config;

import java.net.URI;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The settings of a service behind the gateway. */
public sealed interface Upstream {
  URI uri();

  Duration timeout();

  int concurrency();

  /** What names it in messages. Its path, query and headers may hold a key, as a webhook's do. */
  default String origin() {
    return uri().getScheme() + "://" + uri().getRawAuthority();
  }

  /** {@code certificates} are trusted in place of the system's, unless there are none. */
  record Http(
      URI uri,
      Duration timeout,
      int concurrency,
      List<X509Certificate> certificates,
      Map<String, String> headers)
      implements Upstream {
    @Override
    public String toString() {
      return origin();
    }
  }

  record Coap(URI uri, Duration timeout, int concurrency, int observers) implements Upstream {
    @Override
    public String toString() {
      return origin();
    }
  }
}
