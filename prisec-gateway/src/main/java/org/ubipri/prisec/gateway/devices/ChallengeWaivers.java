package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.activity.ActivityTable;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.internal.text.Text;

/**
 * Begins and ends the time in which claims stand in for a device's Echo. They can do so only while
 * they cover every request that may have run. Call these methods inside a write.
 */
public record ChallengeWaivers(DeviceTable devices, AuditTable audit) {

  /** Begins above the highest number heard, since earlier claims may not have been kept. */
  Device begin(Device device) {
    if (device.waivers().skipsChallenge()) {
      return device;
    } else if (device.credential() instanceof PskCredential) {
      throw new InvalidInputException(
          Text.quote(device.id()) + " uses DTLS, which has no Echo challenge to waive.");
    }
    Instant since = device.credential().since();
    long above =
        activity().highestNumber(device.id(), since).orElseGet(() -> requireUnused(device));
    return device.with(device.waivers().withUnchallengedAbove(above));
  }

  private long requireUnused(Device device) {
    Instant since = device.credential().since();
    Activity heard = activity().of(device.id());
    if (device.credential().isOwn()
        || heard.lastHeardSince(since).isPresent()
        || heard.wasChallengedSince(since)) {
      throw new ConflictException(
          "Nothing says how far the counter of %s has come, so its old requests could run again. Let it send one request, which is challenged, and repeat this a few seconds later."
              .formatted(Text.quote(device.id())));
    }
    return Waivers.UNUSED;
  }

  /** For a database that has lost its claims, or come without them. */
  public void endAll(String actor) {
    activity().forgetNumbers();
    long count = 0;
    for (List<Device> page : devices.unchallenged()) {
      devices.save(
          page.stream().map(it -> it.with(it.waivers().withUnchallengedAbove(null))).toList());
      page.forEach(
          it ->
              audit.admin(
                  actor,
                  it.id(),
                  "It is challenged again, since the record of its requests is lost"));
      count += page.size();
    }
    if (count > 0) {
      LoggerFactory.getLogger(ChallengeWaivers.class)
          .warn(
              "The devices with --no-challenge ({}) are challenged again, since the record of their requests is lost. The audit log names them. Set it anew once each has called.",
              count);
    }
  }

  private ActivityTable activity() {
    return new ActivityTable(devices.database());
  }
}
