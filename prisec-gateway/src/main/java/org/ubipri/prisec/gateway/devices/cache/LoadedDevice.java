package org.ubipri.prisec.gateway.devices.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.counters.SpareNumbers;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Description;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.selection.Offer;

/**
 * A device as a running gateway holds it. Immutable but for its spare sequence numbers.
 *
 * @param roles its owner's, if its level is left to the rules
 * @param enrolment null unless its secret has been opened
 */
public record LoadedDevice(
    Device device,
    Offer terms,
    List<Role> roles,
    @Nullable Enrolment enrolment,
    SpareNumbers.Slot spare) {

  /** A fleet has few kinds, which its devices share. */
  private static final Cache<Description, Offer> TERMS =
      Caffeine.newBuilder().maximumSize(1024).executor(Runnable::run).build();

  /** Without their secrets. */
  public static List<LoadedDevice> of(Store store, List<Device> devices) {
    Map<String, List<Role>> roles =
        store
            .roles()
            .ofEach(
                devices.stream()
                    .filter(LoadedDevice::goesByRules)
                    .map(it -> it.description().owner())
                    .filter(Objects::nonNull)
                    .distinct()
                    .toList());
    return devices.stream()
        .map(
            it ->
                new LoadedDevice(
                    withoutSealedSecret(it),
                    termsOf(it.description()),
                    goesByRules(it)
                        ? roles.getOrDefault(it.description().owner(), List.of())
                        : List.of(),
                    null,
                    new SpareNumbers.Slot()))
        .toList();
  }

  private static boolean goesByRules(Device device) {
    return device.whereabouts().assigned().level() == null;
  }

  /** It would be half of what a device takes up. */
  private static Device withoutSealedSecret(Device device) {
    Credential it = device.credential();
    return device.with(new Credential(it.cipher(), it.senderId(), "", it.state(), it.since()));
  }

  private static Offer termsOf(Description it) {
    return TERMS.get(
        new Description(null, List.of(), it.profile(), it.ciphers()), Description::terms);
  }

  LoadedDevice with(@Nullable Enrolment opened, SpareNumbers.Slot numbers) {
    return new LoadedDevice(device, terms, roles, opened, numbers);
  }

  public String id() {
    return device.id();
  }

  public @Nullable String owner() {
    return device.description().owner();
  }
}
