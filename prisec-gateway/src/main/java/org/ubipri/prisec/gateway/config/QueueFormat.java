package org.ubipri.prisec.gateway.config;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.internal.text.Text;

/** Reads a route's {@code queue}. */
final class QueueFormat {
  private static final Pattern SIZE = Pattern.compile("(?i)([1-9]\\d{0,5}) ?([MG])iB");

  private QueueFormat() {}

  /** {@code methods} are those that the route is limited to, if any. */
  static GatewayConfig.@Nullable Queue of(Setting route, List<Code> methods) {
    if (!route.has("queue")) {
      return null;
    }
    Setting queue = route.get("queue").allowKeys("max-age", "max-size");
    if (!methods.isEmpty() && !methods.contains(Code.POST) && !methods.contains(Code.PUT)) {
      throw queue.error("only POST and PUT are queued, and the route takes neither.");
    }
    GatewayConfig.Queue usual = GatewayConfig.Queue.DEFAULT;
    return new GatewayConfig.Queue(
        queue.get("max-age").or(usual.maxAge(), Durations::parse),
        queue.get("max-size").or(usual.maxBytes(), QueueFormat::bytes));
  }

  private static long bytes(String text) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw new InvalidInputException(Text.quote(text) + " is not a size, such as 64MiB or 2GiB.");
    }
    return Long.parseLong(size.group(1)) << (size.group(2).equalsIgnoreCase("M") ? 20 : 30);
  }
}
