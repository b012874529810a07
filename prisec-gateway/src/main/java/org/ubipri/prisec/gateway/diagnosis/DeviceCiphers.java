package org.ubipri.prisec.gateway.diagnosis;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.activity.SecrecyUse;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.DeviceView;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.store.Store;

/** Says which cipher a device gets now, and why. {@code prisec} has the policy in force. */
public record DeviceCiphers(Store store, DeviceAccess deviceAccess, Prisec prisec) {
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
  public record Listed(
      DeviceView device, ClientKind client, @Nullable String cipher, SecrecyUse forwardSecrecy) {}

  public Explanation explain(String id) {
    LoadedDevice loaded = LoadedDevice.of(store.roles(), List.of(store.devices().get(id))).get(0);
    Activity contact = store.activity().of(loaded.id());
    Situation situation = Situation.of(loaded, deviceAccess.standingOf(loaded), contact);
    Ruling ruling = situation.ruling(prisec);
    return new Explanation(
        situation.client(),
        situation.protectionUnder(ruling),
        ruling.reason(),
        situation.client() == ClientKind.GRANTS ? contact.offeredAt() : null,
        Objects.toString(situation.listener(), null),
        situation.client() == ClientKind.DTLS
            ? null
            : DecisionView.of(situation.withGrants(prisec).decision()));
  }

  public List<Listed> list(List<LoadedDevice> devices) {
    DeviceViews views =
        new DeviceViews(store.database(), store.roles(), deviceAccess.config()::get);
    return store.database().read(() -> devices.stream().map(it -> listed(it, views)).toList());
  }

  private Listed listed(LoadedDevice loaded, DeviceViews views) {
    Activity contact = store.activity().of(loaded.id());
    Situation situation = Situation.of(loaded, deviceAccess.standingOf(loaded), contact);
    return new Listed(
        views.view(loaded.device()),
        situation.client(),
        situation.protectionUnder(situation.ruling(prisec)),
        contact.secrecySince(loaded.device().credential().since()));
  }
}
