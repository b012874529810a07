package org.ubipri.prisec.cli.demo;

import java.io.PrintWriter;
import java.util.Objects;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.policy.AccessContext;
import tools.jackson.databind.node.ObjectNode;

/**
 * One reading's journey, as it was observed.
 *
 * @param cipher what the server's resource was told, or null if the reading never reached it
 * @param backend what sealed the request
 * @param requests all that the step took, with any challenge and renewal
 */
record TourStop(
    String place,
    AccessContext access,
    @Nullable Cipher cipher,
    String reason,
    String backend,
    ResponseCode code,
    String requestHex,
    int responseBytes,
    int requests) {

  private static final int HEX_DIGITS_PER_LINE = 80;

  void print(PrintWriter out) {
    out.printf("%n  %s (%s, %s)%n", place, access.level(), access.environment());
    field(
        out,
        "Cipher",
        cipher == null
            ? "none: refused with a protected " + code
            : cipher + " on backend " + backend);
    field(out, "Reason", reason);
    field(
        out,
        "Wire",
        requestHex.length() / 2
            + " bytes out, "
            + responseBytes
            + " back ("
            + code
            + "); "
            + (requests == 1 ? "no new grant" : requests + " requests in all, for a new grant"));
    for (int start = 0; start < requestHex.length(); start += HEX_DIGITS_PER_LINE) {
      field(
          out,
          "",
          requestHex.substring(start, Math.min(requestHex.length(), start + HEX_DIGITS_PER_LINE)));
    }
  }

  ObjectNode json() {
    return JsonOutput.object()
        .put("place", place)
        .put("level", access.level().toString())
        .put("environment", access.environment().toString())
        .put("cipher", Objects.toString(cipher, null))
        .put("reason", reason)
        .put("backend", backend)
        .put("code", code.toString())
        .put("request", requestHex)
        .put("requestBytes", requestHex.length() / 2)
        .put("responseBytes", responseBytes)
        .put("requests", requests);
  }

  private static void field(PrintWriter out, String label, String value) {
    out.printf("    %-8s%s%n", label, value);
  }
}
