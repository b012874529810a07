package org.ubipri.prisec.gateway.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.text.UriParts;

/**
 * What a command tells its device.
 *
 * @param method null, as is the path, unless the gateway sends it as a request
 * @param path as in a URI, with any query
 * @param payload its format is -1 if it has none
 */
public record Instruction(@Nullable String method, @Nullable String path, Payload payload) {
  private static final String[] METHODS = {
    "GET", "POST", "PUT", "DELETE", "FETCH", "PATCH", "IPATCH"
  };

  /** With a block of the payload, the request then fits any device's datagram. */
  private static final int MAX_PATH_BYTES = 255;

  /** One that the device fetches from {@code /commands}. */
  public static Instruction of(Payload payload) {
    return new Instruction(null, null, payload);
  }

  /** Checks what a user has given. Without a method and a path, the device fetches it. */
  public static Instruction of(@Nullable String method, @Nullable String path, Payload payload) {
    if (method == null && path == null) {
      return of(payload);
    } else if (method == null || path == null) {
      throw new InvalidInputException("Give both a method and a path, or neither.");
    }
    String verb = Names.parse("method", method, METHODS);
    requireUsable(path);
    if (payload.bytes().length > 0 && List.of("GET", "DELETE").contains(verb)) {
      throw new InvalidInputException("A " + verb + " takes no payload.");
    }
    return new Instruction(verb, path, payload);
  }

  /** No message repeats the path, whose query may hold a code. */
  private static void requireUsable(String path) {
    if (path.getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw new InvalidInputException("The path is over " + MAX_PATH_BYTES + " bytes.");
    }
    URI uri;
    try {
      uri = new URI(path);
    } catch (URISyntaxException e) {
      throw new InvalidInputException("The path is not that of a URI: " + e.getReason() + ".");
    }
    if (!path.startsWith("/") || path.startsWith("//") || uri.getRawFragment() != null) {
      throw new InvalidInputException(
          "The path must start with one slash and have no '#', as in /lock?for=5.");
    }
    UriParts.requireFitForCoap(uri);
    List<String> segments = UriParts.segmentsOf(uri.getRawPath());
    if (Collections.indexOfSubList(segments, List.of(".well-known", "prisec")) == 0) {
      throw new InvalidInputException("The path /.well-known/prisec belongs to the protocol.");
    }
  }

  public boolean isSameAs(Instruction other) {
    return Objects.equals(method, other.method)
        && Objects.equals(path, other.path)
        && payload.format() == other.payload.format()
        && Arrays.equals(payload.bytes(), other.payload.bytes());
  }

  Request toRequest() {
    URI uri = URI.create(Objects.requireNonNull(path));
    Request request = new Request(Code.valueOf(Objects.requireNonNull(method)));
    UriParts.segmentsOf(uri.getRawPath()).forEach(request.getOptions()::addUriPath);
    UriParts.parametersOf(uri.getRawQuery()).forEach(request.getOptions()::addUriQuery);
    if (payload.bytes().length > 0) {
      request.setPayload(payload.bytes()).getOptions().setContentFormat(payload.format());
    }
    return request;
  }

  /** Fit for the audit log. */
  @Override
  public String toString() {
    return (method == null ? "" : "a " + method + " of ") + payload.bytes().length + " bytes";
  }
}
