package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.util.NetUtil;
import java.net.URI;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.Placeholders;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.requests.Undeliverable;
import org.ubipri.prisec.internal.text.UriParts;

/** An upstream's URL, taken apart once, and what a device's {@link UriSuffix} makes of it. */
public final class BaseUri {

  /** Web frameworks let this replace the method, which the route may limit. */
  private static final String METHOD_OVERRIDE = "_method";

  private static final Pattern CLIMBING = Pattern.compile("(?:^|[/\\\\])\\.\\.?(?:[/\\\\]|$)");

  private final URI uri;
  private final boolean personal;
  private final boolean needsOwner;
  private final String host;
  private final int port;
  private final boolean named;
  private final List<String> segments;
  private final List<String> stem;
  private final List<String> query;
  private final Set<String> reserved = new HashSet<>(Set.of(METHOD_OVERRIDE));

  public BaseUri(URI given) {
    this.uri = URI.create(given.toASCIIString());
    this.personal = Placeholders.areIn(uri);
    this.needsOwner = Placeholders.needOwner(uri);
    this.host = Objects.requireNonNull(UriParts.hostOf(uri)).toLowerCase(Locale.ROOT);
    this.port = portOf(uri, uri.getScheme());
    this.named = !host.startsWith("[") && !NetUtil.isValidIpV4Address(host);

    this.segments = UriParts.segmentsOf(given.getRawPath());
    this.query = UriParts.parametersOf(given.getRawQuery());
    int last = segments.size() - 1;
    this.stem = last >= 0 && segments.get(last).isEmpty() ? segments.subList(0, last) : segments;
    query.stream().filter(it -> !it.isEmpty()).forEach(it -> reserved.add(keyOf(it)));
  }

  private static int portOf(URI uri, String scheme) {
    int port = UriParts.portOf(uri);
    return port >= 0
        ? port
        : switch (scheme) {
          case "https" -> 443;
          case "coap" -> CoAP.DEFAULT_COAP_PORT;
          case "mqtt" -> 1883;
          case "mqtts" -> 8883;
          default -> 80;
        };
  }

  /** Whether it differs from one device to another. */
  boolean isPersonal() {
    return personal;
  }

  /** Throws {@link Undeliverable} if it names the owner of a device that has none. */
  void requireOwnerOf(Sender sender) {
    if (needsOwner && sender.owner() == null) {
      throw new Undeliverable(
          ResponseCode.FORBIDDEN, "The route needs an owner, and the device has none");
    }
  }

  /**
   * With the sender's names in place of {@code {device}} and {@code {owner}}.
   *
   * @throws Undeliverable if they cannot stand there
   */
  BaseUri of(Sender sender) {
    if (!personal) {
      return this;
    }
    requireOwnerOf(sender);
    String device = sender.peer().device();
    BaseUri own =
        new BaseUri(
            URI.create(
                Placeholders.fill(uri.toString(), device, sender.owner(), UriSuffix::encode)));
    // Enrolment takes no such name. No encoding would keep a server from resolving it.
    if (CLIMBING.matcher(device).find()
        || (needsOwner && CLIMBING.matcher(String.valueOf(sender.owner())).find())
        || (uri.getScheme().equals("coap")
            && !Stream.concat(own.segments.stream(), own.query.stream())
                .allMatch(UriParts::fitsOption))) {
      throw new Undeliverable(
          ResponseCode.FORBIDDEN, "The device's id or owner cannot stand in the route's URL");
    }
    return own;
  }

  String host() {
    return host;
  }

  int port() {
    return port;
  }

  /** False if its host is an IP address. */
  boolean isNamed() {
    return named;
  }

  /** The scheme may differ, since a service behind a proxy that ends TLS does not know its own. */
  boolean hasServerOf(URI other) {
    return host.equalsIgnoreCase(UriParts.hostOf(other)) && port == portOf(other, uri.getScheme());
  }

  /** The path and query of an HTTP request. */
  public String target(UriSuffix suffix) {
    String path = uri.getRawPath();
    StringBuilder text = new StringBuilder(path.isEmpty() ? "/" : path);
    if (!suffix.segments().isEmpty() && text.charAt(text.length() - 1) == '/') {
      text.setLength(text.length() - 1);
    }
    suffix.segments().forEach(segment -> text.append('/').append(UriSuffix.encode(segment)));
    char separator = '?';
    if (uri.getRawQuery() != null) {
      text.append(separator).append(uri.getRawQuery());
      separator = '&';
    }
    for (String parameter : suffix.query()) {
      text.append(separator).append(UriSuffix.encodeParameter(parameter));
      separator = '&';
    }
    return text.toString();
  }

  /** Sets the host, path and query of a CoAP request. */
  void address(OptionSet options, UriSuffix suffix) {
    if (named) {
      options.setUriHost(host);
    }
    if (suffix.segments().isEmpty()) {
      segments.forEach(options::addUriPath);
    } else if (!stem.isEmpty() || !suffix.segments().get(0).isEmpty()) {
      stem.forEach(options::addUriPath);
      suffix.segments().forEach(options::addUriPath);
    }
    query.forEach(options::addUriQuery);
    suffix.query().forEach(options::addUriQuery);
  }

  /** What a device adds to its route's path to reach this one. Null if it lies outside. */
  @Nullable List<String> suffixOf(List<String> path) {
    if (path.equals(segments)) {
      return List.of();
    }
    return path.size() > stem.size() && path.subList(0, stem.size()).equals(stem)
        ? path.subList(stem.size(), path.size())
        : null;
  }

  /** Whether every request gets this parameter from the route. */
  boolean adds(String parameter) {
    return query.contains(parameter)
        || UriParts.parametersOf(UriSuffix.withSpaces(uri.getRawQuery())).contains(parameter);
  }

  /** Whether a device may not send this parameter. */
  boolean reserves(String parameter) {
    // A CoAP upstream may join the options and split them again.
    for (String part : parameter.replace(';', '&').split("&", -1)) {
      if (reserved.contains(keyOf(part))) {
        return true;
      }
    }
    return false;
  }

  /** As loosely as frameworks compare: PHP reads "a.b[]" as "a_b". */
  private static String keyOf(String parameter) {
    int end = 0;
    while (end < parameter.length() && "=[\0".indexOf(parameter.charAt(end)) < 0) {
      end++;
    }
    String key = parameter.substring(0, end).strip();
    return key.replace('.', '_').replace(' ', '_').toLowerCase(Locale.ROOT);
  }
}
