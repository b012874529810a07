package org.ubipri.prisec.coap.internal.wire;

import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;

/** The protocol's own requests. They never reach the application's resources. */
public final class WellKnown {
  private static final List<String> GRANT = List.of(".well-known", "prisec");
  private static final List<String> CLAIM = List.of(".well-known", "prisec", "held");

  private WellKnown() {}

  public static boolean isOurs(Request request) {
    return asksForGrant(request) || isClaim(request);
  }

  public static Request grantRequest(byte[] offer) {
    Request request = post(GRANT, offer);
    request.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_CBOR);
    return request;
  }

  public static Request renewalRequest() {
    return post(GRANT, new byte[0]);
  }

  public static boolean asksForGrant(Request request) {
    return hasPath(request, GRANT);
  }

  public static Request claim(byte[] ticket) {
    return post(CLAIM, ticket);
  }

  public static boolean isClaim(Request request) {
    return request.getCode() == Code.POST && hasPath(request, CLAIM);
  }

  private static boolean hasPath(Request request, List<String> path) {
    List<String> actual = request.getOptions().getUriPath();
    return actual.size() == path.size() && actual.equals(path);
  }

  private static Request post(List<String> path, byte[] payload) {
    Request request = Request.newPost().setPayload(payload);
    path.forEach(request.getOptions()::addUriPath);
    return request;
  }
}
