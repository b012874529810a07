package org.ubipri.prisec.gateway.devices.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.devices.Description;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.PskCredential;
import org.ubipri.prisec.gateway.devices.Waivers;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.selection.Offer;

/**
 * A device as a running gateway holds it. Immutable but for its spare sequence numbers.
 *
 * @param roles its owner's, if its level is left to the rules
 * @param enrolment null unless it has an OSCORE secret that has been opened
 * @param psk the same for a DTLS key. It is shared, so nobody may destroy it.
 */
public record LoadedDevice(
    Device device,
    Offer terms,
    List<Role> roles,
    @Nullable Enrolment enrolment,
    @Nullable SecretKey psk,
    SpareBlock spare) {

  /** A fleet has few kinds, which its devices share. */
  private static final Cache<Description, Offer> TERMS =
      Caffeine.newBuilder().maximumSize(1024).executor(Runnable::run).build();

  /** Without their secrets. */
  public static List<LoadedDevice> of(RoleTable table, List<Device> devices) {
    Map<String, List<Role>> roles =
        table.ofEach(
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
                    it.with(it.credential().withoutSecret()),
                    termsOf(it.description()),
                    goesByRules(it)
                        ? roles.getOrDefault(it.description().owner(), List.of())
                        : List.of(),
                    null,
                    null,
                    new SpareBlock()))
        .toList();
  }

  private static boolean goesByRules(Device device) {
    return device.whereabouts().assigned().level() == null;
  }

  private static Offer termsOf(Description it) {
    return TERMS.get(
        new Description(null, List.of(), it.profile(), it.ciphers(), Waivers.NONE),
        Description::terms);
  }

  /** Throws {@code UnavailableException} if the secret does not open. */
  LoadedDevice opened(Device stored, Vault vault) {
    return stored.credential() instanceof PskCredential it
        ? new LoadedDevice(device, terms, roles, null, it.open(vault, id()), spare)
        : new LoadedDevice(
            device, terms, roles, new Enrolment(id(), stored.baseContext(vault)), null, spare);
  }

  LoadedDevice withSecretOf(LoadedDevice known) {
    return new LoadedDevice(device, terms, roles, known.enrolment, known.psk, known.spare);
  }

  boolean isOpen() {
    return enrolment != null || psk != null;
  }

  String handle() {
    return device.credential().handle();
  }

  @Override
  public String toString() {
    return "LoadedDevice[" + id() + "]";
  }

  public String id() {
    return device.id();
  }

  public @Nullable String owner() {
    return device.description().owner();
  }
}
