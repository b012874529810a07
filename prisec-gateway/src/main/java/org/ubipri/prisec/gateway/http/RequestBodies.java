package org.ubipri.prisec.gateway.http;

import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.springframework.http.HttpStatus;
import org.springframework.util.StreamUtils;
import org.springframework.web.server.ResponseStatusException;
import org.ubipri.prisec.internal.io.TextFiles;

/** Reads a request's body, without holding more than its limit. */
public final class RequestBodies {
  private static final int MAX_POLICY_BYTES = 1 << 16;

  private RequestBodies() {}

  public static byte[] bodyOf(HttpServletRequest request, int limit) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    copyBody(request, limit, body);
    return body.toByteArray();
  }

  public static void copyBody(HttpServletRequest request, int limit, OutputStream out)
      throws IOException {
    if (request.getContentLengthLong() > limit
        || StreamUtils.copyRange(request.getInputStream(), out, 0, limit) > limit) {
      throw new ResponseStatusException(
          HttpStatus.CONTENT_TOO_LARGE, "The body is over " + limit + " bytes.");
    }
  }

  /** A built-in policy's name, or the text of a policy file. */
  public static String policyIn(HttpServletRequest request) throws IOException {
    return TextFiles.decode(bodyOf(request, MAX_POLICY_BYTES), "policy");
  }
}
