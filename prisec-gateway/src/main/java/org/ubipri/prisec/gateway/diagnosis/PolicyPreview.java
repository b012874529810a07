package org.ubipri.prisec.gateway.diagnosis;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.Policy;

/** Works out what another policy would do to each device, and changes nothing. For one use. */
public final class PolicyPreview {
  private static final int MAX_LISTED = 100;

  /** Devices write their offers, so what is remembered of them has to be bounded. */
  private static final int MAX_REMEMBERED = 2000;

  /**
   * Each device is counted once.
   *
   * @param admitted those that are refused now, and would be served
   * @param blocked those that no policy serves
   * @param byException those of all kinds that it would serve under its floor, by an exception
   */
  public record Preview(
      String current,
      String proposed,
      int devices,
      Affected lockedOut,
      Affected moved,
      Affected admitted,
      int unchanged,
      int blocked,
      int byException) {}

  /**
   * The devices that a policy affects in one way.
   *
   * @param assumed how many of them have not been heard, and were judged by their enrolment
   * @param changes how many go from each cipher to each other, the most first
   * @param first the first hundred by id
   */
  public record Affected(int count, int assumed, List<Shift> changes, List<Example> first) {}

  /** A null cipher is a refusal. */
  public record Shift(@Nullable String from, @Nullable String to, int count) {}

  public record Example(
      String id, ClientKind client, @Nullable String from, @Nullable String to, String reason) {}

  private record Change(@Nullable String from, @Nullable String to, String reason) {
    Change(Ruling before, Ruling after) {
      this(
          Objects.toString(before.cipher(), null),
          Objects.toString(after.cipher(), null),
          after.reason());
    }
  }

  private static final class Tally {
    final Nearest<Example> first = new Nearest<>(MAX_LISTED, Comparator.naturalOrder());
    final Map<Shift, Integer> shifts = new HashMap<>();
    int assumed;

    void add(String id, ClientKind client, Change change) {
      first.offer(id, new Example(id, client, change.from(), change.to(), change.reason()));
      shifts.merge(new Shift(change.from(), change.to(), 0), 1, Integer::sum);
      assumed += client == ClientKind.UNHEARD ? 1 : 0;
    }

    Affected total() {
      List<Shift> changes =
          shifts.entrySet().stream()
              .map(it -> new Shift(it.getKey().from(), it.getKey().to(), it.getValue()))
              .sorted(Comparator.comparing(Shift::count).reversed().thenComparing(Shift::toString))
              .toList();
      return new Affected(first.offered(), assumed, changes, first.values());
    }
  }

  private final DeviceAccess deviceAccess;
  private final Prisec current;
  private final Prisec proposed;
  private final Map<Situation, Change> remembered = new HashMap<>();
  private final Tally lockedOut = new Tally();
  private final Tally moved = new Tally();
  private final Tally admitted = new Tally();
  private int devices;
  private int unchanged;
  private int blocked;
  private int byException;

  private PolicyPreview(DeviceAccess deviceAccess, Prisec current, Policy proposed) {
    this.deviceAccess = deviceAccess;
    this.current = current;
    this.proposed = current.withPolicy(proposed);
  }

  /** {@code current} has the policy in force. */
  public static Preview of(
      Store store, DeviceAccess deviceAccess, Prisec current, Policy proposed) {
    PolicyPreview it = new PolicyPreview(deviceAccess, current, proposed);
    for (List<Device> page : store.devices().pages(null)) {
      Map<String, Activity> heard = store.activity().ofEach(page.stream().map(Device::id).toList());
      for (LoadedDevice loaded : LoadedDevice.of(store.roles(), page)) {
        it.count(loaded, heard.getOrDefault(loaded.id(), Activity.NONE));
      }
    }
    return new Preview(
        current.policy().name(),
        proposed.name(),
        it.devices,
        it.lockedOut.total(),
        it.moved.total(),
        it.admitted.total(),
        it.unchanged,
        it.blocked,
        it.byException);
  }

  private void count(LoadedDevice loaded, Activity contact) {
    devices++;
    Situation situation = Situation.of(loaded, deviceAccess.standingOf(loaded), contact);
    if (situation.isBlocked()) {
      blocked++;
      return;
    }
    if (remembered.size() >= MAX_REMEMBERED) {
      remembered.clear();
    }
    if (situation.acceptedKeyBits() != 0 && situation.reliesOnException(proposed)) {
      byException++;
    }
    Change change = remembered.computeIfAbsent(situation, this::changeFor);
    if (Objects.equals(change.from(), change.to())) {
      unchanged++;
    } else {
      Tally kind = change.to() == null ? lockedOut : change.from() == null ? admitted : moved;
      kind.add(loaded.id(), situation.client(), change);
    }
  }

  /** A device that may be either kind of client counts as locked out if either would be. */
  private Change changeFor(Situation situation) {
    Change change = new Change(situation.ruling(current), situation.ruling(proposed));
    if (situation.client() == ClientKind.UNHEARD
        && (change.from() == null || change.to() != null)) {
      Change asStock =
          new Change(situation.withBaseContext(current), situation.withBaseContext(proposed));
      if (asStock.from() != null && asStock.to() == null) {
        return new Change(asStock.from(), null, "If it is a stock client: " + asStock.reason());
      }
    }
    return change;
  }
}
