package org.ubipri.prisec.gateway.config;

import java.net.URI;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.Code;

/** The settings of a service behind the gateway. */
public sealed interface Upstream {
  /** Its path and query may have {@link Placeholders}. */
  URI uri();

  Duration timeout();

  int concurrency();

  /** Whether devices' payloads are converted to JSON. */
  boolean asJson();

  /** What names it in messages. Its path, query and headers may hold a key, as a webhook's do. */
  default String origin() {
    return uri().getScheme() + "://" + uri().getRawAuthority();
  }

  /** {@code certificates} are trusted in place of the system's, unless there are none. */
  record Http(
      URI uri,
      Duration timeout,
      int concurrency,
      boolean asJson,
      List<X509Certificate> certificates,
      Map<String, String> headers)
      implements Upstream {
    @Override
    public String toString() {
      return origin();
    }
  }

  record Coap(URI uri, Duration timeout, int concurrency, boolean asJson, int observers)
      implements Upstream {
    @Override
    public String toString() {
      return origin();
    }
  }

  /** The path of {@code uri} is the topic. */
  record Mqtt(URI uri, Duration timeout, int concurrency, boolean asJson, Broker broker)
      implements Upstream {
    /** Those that can be published. */
    public static List<Code> methods() {
      return List.of(Code.POST, Code.PUT);
    }

    @Override
    public String toString() {
      return origin();
    }
  }
}
