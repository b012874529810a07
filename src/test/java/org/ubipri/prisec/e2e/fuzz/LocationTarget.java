package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.ubipri.prisec.access.LocationReply;
import org.ubipri.prisec.policy.AccessContext;

/** UbiPri's reply to a location report, where a level counts only if an action names one. */
final class LocationTarget implements Target {
  @Override
  public boolean test(byte[] input) {
    String reply = new String(input, StandardCharsets.UTF_8);
    Optional<AccessContext> access = parsed(() -> LocationReply.parse(reply)).flatMap(it -> it);
    if (access.isPresent()) {
      String actions = reply.substring(reply.indexOf('[') + 1, reply.lastIndexOf(']'));
      String twice = "[" + actions + "," + actions + "]";
      require(LocationReply.parse(twice).equals(access), "repeated actions say something else");
    }
    return access.isPresent();
  }
}
