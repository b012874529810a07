package org.ubipri.prisec.coap.exchange;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;

/**
 * One refused message. It holds no payload and no secret.
 *
 * @param device the device whose context the message named, if any. Until a tag verifies, that is
 *     only a claim.
 * @param address where the message came from, which UDP lets anyone claim
 * @param detail the cause in words, for the operator; the peer is told less
 * @param listener the environment that the endpoint is tied to, if any
 */
public record Refusal(
    Reason reason,
    @Nullable String device,
    InetSocketAddress address,
    String detail,
    @Nullable Environment listener) {
  /** At an endpoint that is tied to no environment. */
  public Refusal(Reason reason, @Nullable String device, InetSocketAddress address, String detail) {
    this(reason, device, address, detail, null);
  }

  /** One line that is safe to log. */
  @Override
  public String toString() {
    String sender = device == null ? "" : "device " + Text.quote(device) + " at ";
    return "%s from %s%s:%d: %s"
        .formatted(
            reason, sender, address.getHostString(), address.getPort(), Text.printable(detail));
  }
}
