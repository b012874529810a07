package org.ubipri.prisec.gateway.diagnosis;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.text.Text;

/** Gathers all that is known of one device. {@code prisec} has the policy in force. */
public record Diagnoses(Store store, DeviceViews views, Supplier<Prisec> prisec) {
  private static final int LATEST_EVENTS = 8;

  public Diagnosis of(String id) {
    Device device = store.devices().get(id);
    Activity activity = store.activity().of(device.id());
    List<String> routes =
        views.config().get().routes().stream()
            .filter(route -> route.admits(device.id(), device.description().groups()))
            .map(GatewayConfig.Route::name)
            .toList();
    Findings findings =
        new Findings(device, views.standingOf(device), activity, prisec.get(), Instant.now());
    return new Diagnosis(
        views.view(device),
        Stream.concat(
                findings
                    .all(
                        store.lastStart(),
                        store.deployment().replicas(),
                        store.roles().of(device.description().owner()))
                    .stream(),
                sharedSenderId(device).stream())
            .toList(),
        activity,
        activity.secrecySince(device.credential().since()),
        routes,
        store.audit().page(device.id(), null, Long.MAX_VALUE, LATEST_EVENTS));
  }

  private Optional<String> sharedSenderId(Device device) {
    if (!(device.credential() instanceof OscoreCredential it) || it.idContext() == null) {
      return Optional.empty();
    }
    return Stream.concat(
            store.devices().withHandles(List.of(it.identity())).stream(),
            store.devices().withBareId(it.identity()).stream())
        .filter(other -> !other.id().equals(device.id()))
        .findFirst()
        .map(
            other ->
                Text.quote(other.id())
                    + " has the same sender id, so only a request that carries its ID Context finds it.");
  }
}
