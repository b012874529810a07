package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.policy.Environment;

/** Checks what is typed about a device, in the same way for a command, a request and a row. */
public final class DeviceRules {
  private static final int MAX_GROUPS = 32;

  static final Description BLANK = new Description(null, List.of(), null, List.of(), Waivers.NONE);

  /**
   * A device that is fit to enrol.
   *
   * @param cipher that of its base context; null for DTLS
   * @param keys null if the gateway makes its secret
   */
  public record Checked(
      String id,
      Description description,
      Whereabouts whereabouts,
      @Nullable Cipher cipher,
      @Nullable OwnKeys keys) {
    public Device sealedBy(Vault vault) {
      Credential credential =
          keys == null
              ? newSecret(id, Objects.requireNonNull(cipher), vault)
              : Credential.sealOwn(keys, vault, id, Instant.now());
      return new Device(id, description, whereabouts, credential);
    }

    /** The length of its secret. */
    public int bits() {
      return keys == null ? OscoreCredential.GENERATED_BITS : keys.bits();
    }
  }

  private final Lazy<ProfileLibrary> profiles;

  public DeviceRules(Supplier<ProfileLibrary> profiles) {
    this.profiles = new Lazy<>(profiles);
  }

  public Checked check(NewDevice typed) {
    String id = Labels.check("id", Objects.requireNonNullElse(typed.id(), ""));
    Whereabouts whereabouts =
        Whereabouts.of(
            Assignment.parseLevel(required("level", typed.level())),
            Environment.parse(required("environment", typed.environment())));
    Description description =
        change(
            BLANK,
            new DeviceChange(
                typed.owner(),
                typed.groups(),
                typed.profile(),
                typed.ciphers(),
                typed.acceptKeyBits(),
                null));
    requireOwnerForRules(description, whereabouts);
    Cipher named = cipherNamed(typed.cipher());
    if (typed.keys() == null) {
      return new Checked(
          id,
          description,
          whereabouts,
          named == null ? description.defaultBaseCipher() : named,
          null);
    }
    OwnKeys keys = OwnKeys.check(typed.keys(), named);
    Cipher cipher = keys instanceof OwnKeys.Oscore oscore ? oscore.context().cipher() : null;
    return new Checked(id, description, whereabouts, cipher, keys);
  }

  static @Nullable Cipher cipherNamed(@Nullable String name) {
    return name == null || name.isBlank() ? null : Cipher.parse(name);
  }

  Description change(Description before, DeviceChange change) {
    String owner = change.owner() == null ? null : Labels.unify(change.owner());
    String profile = change.profile();
    List<String> groups = change.groups();
    List<String> ciphers = change.ciphers();
    Integer keyBits = change.acceptKeyBits();
    Description after =
        new Description(
            owner == null ? before.owner() : owner.isBlank() ? null : Labels.check("owner", owner),
            groups == null ? before.groups() : groups(groups),
            profile == null
                ? before.profile()
                : profile.isBlank() ? null : profiles.get().named(profile.strip()).id(),
            ciphers == null ? before.ciphers() : items(ciphers).toList(),
            keyBits == null ? before.waivers() : before.waivers().withKeyBits(keyBits));
    after.terms();
    return after;
  }

  /** One that nobody has, with a sender id that may be taken. */
  public static Credential newSecret(String id, Cipher cipher, Vault vault) {
    return OscoreCredential.seal(
        vault, id, Credentials.generate(cipher), Credential.State.NOT_EXPORTED, Instant.now());
  }

  public static void requireOwnerForRules(Description description, Whereabouts whereabouts) {
    if (whereabouts.assigned().level() == null && description.owner() == null) {
      throw new InvalidInputException(
          "The level 'rules' goes by the owner's role, so the device needs an owner.");
    }
  }

  public static String required(String name, @Nullable String value) {
    if (value == null || value.isBlank()) {
      throw new InvalidInputException("The " + name + " is missing.");
    }
    return value;
  }

  private static List<String> groups(List<String> typed) {
    List<String> groups =
        items(typed)
            .map(Labels::unify)
            .filter(it -> !it.isEmpty())
            .distinct()
            .map(it -> Labels.check("group", it))
            .toList();
    if (groups.size() > MAX_GROUPS) {
      throw new InvalidInputException("A device can be in at most " + MAX_GROUPS + " groups.");
    }
    return groups;
  }

  private static Stream<String> items(List<String> typed) {
    return typed.stream()
        .filter(Objects::nonNull)
        .flatMap(it -> Labels.split(it).stream())
        .distinct();
  }
}
