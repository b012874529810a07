package org.ubipri.prisec.gateway.diagnosis;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.gateway.activity.LastContact;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.DeviceView;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.store.Store;

/** Says which cipher a device gets now, and why. {@code prisec} has the policy in force. */
public record DeviceCiphers(Store store, DeviceAccess fleet, Prisec prisec) {
  /**
   * One device's cipher, with its grounds.
   *
   * @param cipher null if the device is refused
   * @param listener the environment of the listener that it last used, if that is tied to one
   * @param decision for a client without an offer, what a grant would be if it had every cipher
   */
  public record Explanation(
      ClientKind client,
      @Nullable String cipher,
      String reason,
      @Nullable Instant offeredAt,
      @Nullable String listener,
      @Nullable DecisionView decision) {}

  /** A device in a list. {@code cipher} is null if it is refused. */
  public record Listed(DeviceView device, ClientKind client, @Nullable String cipher) {}

  public Explanation explain(String id) {
    LoadedDevice member = LoadedDevice.of(store, List.of(Devices.get(store, id))).get(0);
    LastContact approach = store.approaches().of(member.id());
    Situation situation = Situation.of(member, fleet.standingOf(member), approach);
    Outcome outcome = situation.outcome(prisec);
    return new Explanation(
        situation.client(),
        outcome.cipherName(),
        outcome.reason(),
        situation.client() == ClientKind.GRANTS ? approach.offeredAt() : null,
        Objects.toString(situation.listener(), null),
        DecisionView.of(situation.withGrants(prisec).decision()));
  }

  public List<Listed> list(List<LoadedDevice> members) {
    DeviceViews inspector = new DeviceViews(store, fleet.config().get());
    return store.database().read(() -> members.stream().map(it -> listed(it, inspector)).toList());
  }

  private Listed listed(LoadedDevice member, DeviceViews inspector) {
    Situation situation =
        Situation.of(member, fleet.standingOf(member), store.approaches().of(member.id()));
    return new Listed(
        inspector.view(member.device()),
        situation.client(),
        situation.outcome(prisec).cipherName());
  }
}
