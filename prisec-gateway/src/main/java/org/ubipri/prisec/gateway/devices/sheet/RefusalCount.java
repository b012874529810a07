package org.ubipri.prisec.gateway.devices.sheet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** Counts the devices of one import that the policy would refuse, by the reason for it. */
public final class RefusalCount {
  private static final int MAX_REASONS = 10;
  private static final int MAX_NAMED = 3;
  private static final int MAX_REMEMBERED = 2000;

  /** Devices of one kind get the same ruling. {@code cipher} is null for DTLS. */
  private record Kind(
      AccessContext access,
      List<String> ciphers,
      int acceptedKeyBits,
      @Nullable Cipher cipher,
      int secretBits,
      boolean hasOwnKeys) {}

  private record Cause(String reason, boolean exceptionHelps) {}

  private static final class Group {
    final List<String> named = new ArrayList<>();
    int count;
  }

  private final Prisec prisec;
  private final GatewayConfig config;
  private final RoleTable roles;
  private final Instant now = Instant.now();
  private final Map<Kind, Optional<Cause>> remembered = new HashMap<>();
  private final Map<Cause, Group> groups = new LinkedHashMap<>();

  public RefusalCount(Prisec prisec, GatewayConfig config, RoleTable roles) {
    this.prisec = prisec;
    this.config = config;
    this.roles = roles;
  }

  void add(DeviceRules.Checked device) {
    List<Role> own =
        device.whereabouts().assigned().level() == null
            ? roles.of(device.description().owner())
            : List.of();
    Kind kind =
        new Kind(
            Standing.under(config, device.whereabouts(), own, now).access(),
            device.description().ciphers(),
            device.description().waivers().keyBits(),
            device.cipher(),
            device.bits(),
            device.keys() != null);
    if (remembered.size() >= MAX_REMEMBERED) {
      remembered.clear();
    }
    remembered
        .computeIfAbsent(kind, it -> judge(it, device.description().terms()))
        .ifPresent(
            cause -> {
              Group group = groups.computeIfAbsent(cause, first -> new Group());
              if (group.count++ < MAX_NAMED) {
                group.named.add(Text.quote(device.id()));
              }
            });
  }

  /** Nobody knows yet what client it has, so it is judged as a stock one. */
  private Optional<Cause> judge(Kind kind, Offer terms) {
    Admission admission =
        Admission.of(prisec, kind.access(), null, terms)
            .accepting(kind.acceptedKeyBits())
            .withSecretBits(kind.secretBits());
    if (!(rulingOn(kind, admission) instanceof Ruling.Refused refused)) {
      return Optional.empty();
    }
    boolean grantsHelp =
        kind.cipher() != null
            && !kind.hasOwnKeys()
            && admission.onOffer(Offer.any()) instanceof Ruling.Admitted;
    return Optional.of(
        new Cause(
            refused.reason()
                + (grantsHelp ? " A client that asks for grants is served as it is." : ""),
            rulingOn(kind, admission.accepting(Admission.LEAST_KEY_BITS))
                instanceof Ruling.Admitted));
  }

  /** A device with a pre-shared key gets the strongest that a handshake can pick. */
  private static Ruling rulingOn(Kind kind, Admission admission) {
    Cipher cipher = Objects.requireNonNullElse(kind.cipher(), Cipher.AES_256_GCM);
    return kind.cipher() == null && admission.needsForwardSecrecy()
        ? admission.onSuite(
            new TransportSuite(
                "even with ECDHE", cipher, kind.secretBits(), cipher.tagBytes(), true))
        : admission.onCipher(cipher);
  }

  int total() {
    return groups.values().stream().mapToInt(it -> it.count).sum();
  }

  /** Whole sentences, with the commonest reason first; none if nobody is refused. */
  List<String> notes() {
    if (groups.isEmpty()) {
      return List.of();
    }
    List<String> notes = new ArrayList<>();
    notes.add("The policy would refuse " + total() + " of the devices.");
    groups.entrySet().stream()
        .sorted(Comparator.comparingInt(it -> -it.getValue().count))
        .limit(MAX_REASONS)
        .forEach(it -> notes.add(namesIn(it.getValue()) + ": " + it.getKey().reason()));
    if (groups.size() > MAX_REASONS) {
      notes.add(
          "The others are refused for "
              + (groups.size() - MAX_REASONS)
              + " rarer reasons, which 'prisec device show' gives.");
    }
    int helped =
        groups.entrySet().stream()
            .filter(it -> it.getKey().exceptionHelps())
            .mapToInt(it -> it.getValue().count)
            .sum();
    if (helped > 0) {
      notes.add(
          "An exception would let in %d of them: put 128 in the column accept_key_bits, or run 'prisec device set ID --accept-key-bits 128' after the import."
              .formatted(helped));
    }
    return notes;
  }

  private static String namesIn(Group group) {
    int others = group.count - group.named.size();
    return String.join(", ", group.named) + (others == 0 ? "" : " and " + others + " more");
  }
}
