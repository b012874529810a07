package org.ubipri.prisec.gateway.http;

import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.springframework.http.HttpStatus;
import org.springframework.util.StreamUtils;
import org.springframework.web.server.ResponseStatusException;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.io.TextFiles;

/** What the routes work with. */
public record Services(
    Store store, DeviceCache mirror, LiveConfig config, GatewayConfig.Startup startup) {
  private static final int MAX_POLICY_BYTES = 1 << 16;

  public Devices devices() {
    return new Devices(store, startup);
  }

  public Contexts contexts() {
    return new Contexts(store);
  }

  public DeviceViews inspector() {
    return new DeviceViews(store, config.get());
  }

  /** Puts a committed change in force before it is acknowledged. */
  public <T> T applied(T result) {
    mirror.sync();
    return result;
  }

  /** Reads a request's body, without holding more than its limit. */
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
