package org.ubipri.prisec.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.config.GatewayConfig.Route;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.internal.text.UriParts;

/** Reads the routes and their upstreams, and tells {@code onFile} of each file that they name. */
record RouteFormat(Consumer<Path> onFile) {
  private static final Set<String> SCHEMES = Set.of("http", "https", "coap", "mqtt", "mqtts");

  /** Those that the gateway or the HTTP client writes. */
  private static final Pattern OWN_HEADER =
      Pattern.compile(
          "(?i)prisec[-_].*|connection|content-length|expect|host|upgrade|transfer-encoding");

  List<Route> routes(Setting all, boolean servesEcho, boolean servesLocation) {
    List<Route> routes = new ArrayList<>();
    for (Setting one : all.list()) {
      Route route = route(one);
      List<String> path = route.path();
      if (path.equals(OwnPaths.INBOX)
          || path.indexOf(OwnPaths.DISCOVERY.get(0)) == 0
          || (servesEcho && path.equals(OwnPaths.ECHO))
          || (servesLocation && path.equals(OwnPaths.LOCATION))) {
        throw one.get("path").error("the gateway serves " + route.name() + " itself.");
      }
      if (routes.stream().anyMatch(it -> it.path().equals(path))) {
        throw one.get("path").error("two routes have the path " + route.name() + ".");
      }
      routes.add(route);
    }
    return List.copyOf(routes);
  }

  private Route route(Setting route) {
    String[] keys = {
      "path",
      "to",
      "methods",
      "devices",
      "groups",
      "timeout",
      "concurrency",
      "observers",
      "queue",
      "certificates",
      "headers",
      "format",
      "mqtt-version",
      "username",
      "password",
      "password-file",
      "allow-plain-mqtt"
    };
    if (route.has("password")) {
      route.allowKeysBesideSecret(keys);
    }
    route.allowKeys(keys);
    // Not a constant: a command would check Californium's signature even without routes.
    List<Code> all =
        List.of(Code.GET, Code.POST, Code.PUT, Code.DELETE, Code.FETCH, Code.PATCH, Code.IPATCH);
    List<Code> methods =
        limit(route, "methods", text -> Names.parse("method", text, all.toArray(Code[]::new)));
    List<String> path = route.get("path").as(RouteFormat::segments);
    Upstream upstream = upstream(route, uri(route.get("to"), likelySchemeOf(route)));
    List<Code> possible = upstream instanceof Upstream.Mqtt ? Upstream.Mqtt.methods() : all;
    if (!possible.containsAll(methods)) {
      throw route.get("methods").error("only POST and PUT can be published to a broker.");
    }
    return new Route(
        path,
        Set.copyOf(methods.isEmpty() ? possible : methods),
        Set.copyOf(limit(route, "devices", text -> Labels.check("device id", text))),
        Set.copyOf(limit(route, "groups", text -> Labels.check("group", Labels.unify(text)))),
        upstream,
        QueueFormat.of(route, methods));
  }

  private static String likelySchemeOf(Setting route) {
    if (BrokerFormat.KEYS.stream().anyMatch(route::has)) {
      return "mqtts";
    }
    return route.has("observers") ? "coap" : "https";
  }

  /** Deleting a list's last entry must not open the route to all. */
  private static <T> List<T> limit(Setting route, String key, Function<String, T> parser) {
    List<T> values = route.get(key).listOf(parser);
    if (values.isEmpty() && route.has(key)) {
      throw route
          .get(key)
          .error("the list is empty. Remove the setting to allow all, or remove the route.");
    }
    return values;
  }

  Upstream upstream(Setting owner, URI uri) {
    requireScheme(owner.get("headers"), uri, "http", "https");
    requireScheme(owner.get("certificates"), uri, "https", "mqtts");
    BrokerFormat.KEYS.forEach(key -> requireScheme(owner.get(key), uri, "mqtt", "mqtts"));
    requireScheme(owner.get("observers"), uri, "coap");
    Duration timeout = owner.get("timeout").or(Duration.ofSeconds(10), Durations::parse);
    if (timeout.compareTo(Duration.ofMinutes(1)) > 0) {
      throw owner.get("timeout").error("a device gives up before then. Use at most 60s.");
    }
    int concurrency = owner.get("concurrency").integer(32, 1, 1024);
    boolean asJson = owner.get("format").or(false, RouteFormat::isJson);
    List<X509Certificate> certificates = certificates(owner.get("certificates"));
    return switch (uri.getScheme()) {
      case "coap" ->
          new Upstream.Coap(
              uri, timeout, concurrency, asJson, owner.get("observers").integer(256, 0, 10_000));
      case "mqtt", "mqtts" ->
          new Upstream.Mqtt(
              uri,
              timeout,
              concurrency,
              asJson,
              new BrokerFormat(onFile).read(owner, uri, certificates));
      default ->
          new Upstream.Http(
              uri, timeout, concurrency, asJson, certificates, headers(owner.get("headers")));
    };
  }

  private static boolean isJson(String format) {
    if (!format.equalsIgnoreCase("json")) {
      throw new InvalidInputException(
          "expected json, not "
              + Text.quote(format)
              + ". Without this setting, payloads pass as they are.");
    }
    return true;
  }

  static boolean crossesNetworkInClear(URI uri) {
    return !uri.getScheme().endsWith("s") && !isLoopback(uri);
  }

  static boolean isLoopback(URI uri) {
    return Objects.requireNonNull(UriParts.hostOf(uri))
        .matches("(?i)localhost|127(\\.\\d+){3}|\\[::1]");
  }

  private static void requireScheme(Setting setting, URI uri, String... schemes) {
    if (setting.isPresent() && !List.of(schemes).contains(uri.getScheme())) {
      throw setting.error("this has no effect on an upstream that speaks " + uri.getScheme() + ".");
    }
  }

  private Map<String, String> headers(Setting all) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.members()
        .forEach(
            (name, value) -> {
              if (!name.matches("[A-Za-z0-9_-]+") || OWN_HEADER.matcher(name).matches()) {
                throw value.error("a route cannot set this header.");
              }
              if (headers.put(name, value.secret()) != null) {
                throw value.error("this is set twice.");
              }
            });
    return Map.copyOf(headers);
  }

  private List<X509Certificate> certificates(Setting setting) {
    if (!setting.isPresent()) {
      return List.of();
    }
    onFile.accept(setting.path());
    byte[] pem = setting.as(text -> TextFiles.read(setting.path())).getBytes(UTF_8);
    try {
      List<X509Certificate> found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem))
              .stream()
              .map(X509Certificate.class::cast)
              .toList();
      if (!found.isEmpty()) {
        return found;
      }
    } catch (CertificateException e) {
      throw setting.error(setting.path() + " is not a PEM file of certificates: " + e.getMessage());
    }
    throw setting.error(setting.path() + " holds no certificate.");
  }

  private static List<String> segments(String path) {
    List<String> segments = Stream.of(path.split("/")).filter(it -> !it.isEmpty()).toList();
    for (String segment : segments) {
      if (segment.matches("\\.+|.*[*?#{}%].*") || !Text.printable(segment).equals(segment)) {
        throw new InvalidInputException(
            Text.quote(path)
                + " is not a plain path. A route covers all below its path, without wildcards.");
      }
    }
    return segments;
  }

  /** One that is unknown is taken to have the scheme {@code likely}. */
  static URI uri(Setting url, String likely) {
    return url.isUnknown() ? URI.create(likely + "://unset/unset") : url.asSecret(RouteFormat::uri);
  }

  /** No message repeats the text, whose query may hold a key. */
  private static URI uri(String text) {
    // Java's parser lets these through, and they come with a URL that is copied from a page.
    if (!Text.printable(text).equals(text)) {
      throw new InvalidInputException("the URL has an invisible character. Type it again.");
    }
    URI uri;
    try {
      int colon = Math.max(0, text.indexOf(':'));
      String scheme = text.substring(0, colon).toLowerCase(Locale.ROOT);
      uri = new URI(scheme + Placeholders.mark(text.substring(colon)));
    } catch (URISyntaxException e) {
      throw new InvalidInputException("this is not a URL: " + e.getReason() + ".");
    }
    Placeholders.check(uri);
    boolean hasUser = Objects.requireNonNullElse(uri.getRawAuthority(), "").contains("@");
    if (uri.getScheme() == null
        || !SCHEMES.contains(uri.getScheme())
        || (UriParts.hostOf(uri) == null && !hasUser)
        || UriParts.portOf(uri) > 65_535) {
      throw new InvalidInputException(
          "expected a URL with a host, after http://, https://, coap://, mqtt:// or mqtts://.");
    }
    // A password that starts with a slash would pass for a path, and its user for a host.
    boolean hasPassword = uri.getRawAuthority().endsWith(":") && text.contains("@");
    if (uri.getScheme().startsWith("mqtt")) {
      if (hasPassword || hasUser) {
        throw new InvalidInputException(
            "the URL may have no user name. Put credentials in 'username' and 'password'.");
      }
      BrokerFormat.checkTopic(uri);
    } else if (hasPassword || hasUser || uri.getRawFragment() != null) {
      throw new InvalidInputException(
          "the URL may have no user name or fragment. Put credentials in 'headers'.");
    }
    if (uri.getScheme().equals("coap")) {
      UriParts.requireFitForCoap(uri);
    }
    return uri;
  }
}
