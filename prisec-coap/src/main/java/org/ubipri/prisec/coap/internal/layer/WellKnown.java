package org.ubipri.prisec.coap.internal.layer;

import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;

/** The protocol's own requests. They never reach the application's resources. */
final class WellKnown {
  private static final List<String> GRANT = List.of(".well-known", "prisec");
  private static final List<String> CLAIM = List.of(".well-known", "prisec", "held");

  private WellKnown() {}

  static boolean isOurs(Request request) {
    return asksForGrant(request) || isClaim(request);
  }

  static Request grantRequest(byte[] offer) {
    Request request = post(GRANT, offer);
    request.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_CBOR);
    return request;
  }

  static Request renewalRequest() {
    return post(GRANT, new byte[0]);
  }

  static boolean asksForGrant(Request request) {
    return hasPath(request, GRANT);
  }

  static Request claim(byte[] ticket) {
    return post(CLAIM, ticket);
  }

  static boolean isClaim(Request request) {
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
