package org.ubipri.prisec.gateway.forwarding.downloads;

import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;

/** All of a 2.05 but its body, which is kept apart and may make way before this does. */
final class ResponseHead {
  private final KeptBody.Id body;
  private final byte[] entityTag;
  private final int format;
  private final long maxAge;
  private final long askedAt;

  /** A tag of the upstream's own stays, since a device may send it back in If-Match. */
  ResponseHead(OptionSet options, KeptBody body, long maxAge, long askedAt) {
    this.body = body.id();
    this.entityTag = options.getETagCount() > 0 ? options.getETags().get(0) : body.entityTag();
    this.format = options.getContentFormat();
    this.maxAge = maxAge;
    this.askedAt = askedAt;
  }

  KeptBody.Id body() {
    return body;
  }

  long askedAt() {
    return askedAt;
  }

  boolean isNamedIn(OptionSet request) {
    return request.containsETag(entityTag);
  }

  /** Without a payload. */
  Response toResponse(ResponseCode code, long now) {
    Response response = new Response(code);
    long age = TimeUnit.NANOSECONDS.toSeconds(now - askedAt);
    response.getOptions().addETag(entityTag).setMaxAge(Math.max(0, maxAge - age));
    if (code == ResponseCode.CONTENT && format != MediaTypeRegistry.UNDEFINED) {
      response.getOptions().setContentFormat(format);
    }
    return response;
  }
}
