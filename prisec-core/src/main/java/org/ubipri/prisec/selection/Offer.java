package org.ubipri.prisec.selection;

import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.CipherNames;

/**
 * What a device brings to a selection. Nothing in an offer can lower the policy's floor. An
 * immutable value: keep one and pass it again, and selection allocates nothing.
 */
public final class Offer {
  /** The longest id that a profile can have. */
  private static final int MAX_PROFILE_ID_LENGTH = 64;

  private static final Offer ANY =
      new Offer(
          EnumSet.allOf(Cipher.class),
          null,
          HardwareClass.UNKNOWN,
          128,
          null,
          0,
          ForwardSecrecy.PREFERRED);

  private final EnumSet<Cipher> ciphers;
  private final @Nullable String profileId;
  private final HardwareClass hardware;
  private final int messageBytes;
  private final @Nullable Objective objective;
  private final int minKeyBits;
  private final ForwardSecrecy forwardSecrecy;
  private final int hash;

  private Offer(
      EnumSet<Cipher> ciphers,
      @Nullable String profileId,
      HardwareClass hardware,
      int messageBytes,
      @Nullable Objective objective,
      int minKeyBits,
      ForwardSecrecy forwardSecrecy) {
    this.ciphers = ciphers;
    this.profileId = profileId;
    this.hardware = hardware;
    this.messageBytes = messageBytes;
    this.objective = objective;
    this.minKeyBits = minKeyBits;
    this.forwardSecrecy = forwardSecrecy;
    this.hash =
        Objects.hash(
            ciphers,
            profileId,
            hardware.toString(),
            messageBytes,
            objective,
            minKeyBits,
            forwardSecrecy);
  }

  /** Every cipher, unknown hardware, messages of 128 bytes, and no wishes. */
  public static Offer any() {
    return ANY;
  }

  /** Offers only these ciphers. */
  public Offer withCiphers(Collection<Cipher> offered) {
    EnumSet<Cipher> copy = EnumSet.noneOf(Cipher.class);
    copy.addAll(offered);
    return new Offer(
        copy, profileId, hardware, messageBytes, objective, minKeyBits, forwardSecrecy);
  }

  /**
   * Offers only these families or ciphers, such as {@code "LEA"} or {@code "AES-256-GCM"}.
   *
   * @throws InvalidInputException with the valid names, if one is unknown
   */
  public Offer withCiphersNamed(String... names) {
    Set<Cipher> offered = EnumSet.noneOf(Cipher.class);
    for (String name : names) {
      offered.addAll(CipherNames.expand(name));
    }
    return withCiphers(offered);
  }

  /**
   * Names the device's profile. An id that the other side does not know is no error.
   *
   * @throws InvalidInputException if it is too long to be any profile's id
   */
  public Offer withProfileId(String id) {
    if (id.length() > MAX_PROFILE_ID_LENGTH) {
      throw new InvalidInputException(
          "A profile id has at most " + MAX_PROFILE_ID_LENGTH + " characters.");
    }
    return new Offer(ciphers, id, hardware, messageBytes, objective, minKeyBits, forwardSecrecy);
  }

  public Offer withHardwareClass(HardwareClass value) {
    return new Offer(
        ciphers, profileId, value, messageBytes, objective, minKeyBits, forwardSecrecy);
  }

  /**
   * Gives the size of a typical message.
   *
   * @throws InvalidInputException if it is under 1
   */
  public Offer withMessageBytes(int bytes) {
    if (bytes < 1) {
      throw new InvalidInputException(
          "The message size must be at least 1 byte, not " + bytes + ".");
    }
    return new Offer(ciphers, profileId, hardware, bytes, objective, minKeyBits, forwardSecrecy);
  }

  public Offer withObjective(Objective value) {
    return new Offer(ciphers, profileId, hardware, messageBytes, value, minKeyBits, forwardSecrecy);
  }

  /**
   * Sets a floor of the device's own, which counts only where it is above the policy's.
   *
   * @throws InvalidInputException if it is negative
   */
  public Offer withMinKeyBits(int bits) {
    if (bits < 0) {
      throw new InvalidInputException("A floor cannot be negative, but is " + bits + " bits.");
    }
    return new Offer(ciphers, profileId, hardware, messageBytes, objective, bits, forwardSecrecy);
  }

  /**
   * The default is {@link ForwardSecrecy#PREFERRED}. It does not change which cipher is selected.
   */
  public Offer withForwardSecrecy(ForwardSecrecy value) {
    return new Offer(ciphers, profileId, hardware, messageBytes, objective, minKeyBits, value);
  }

  public Set<Cipher> ciphers() {
    return Collections.unmodifiableSet(ciphers);
  }

  public Optional<String> profileId() {
    return Optional.ofNullable(profileId);
  }

  /** {@link HardwareClass#UNKNOWN} if the device did not say. */
  public HardwareClass hardwareClass() {
    return hardware;
  }

  public int messageBytes() {
    return messageBytes;
  }

  /** Without one the objective is speed, or energy if this is the local device and on battery. */
  public Optional<Objective> objective() {
    return Optional.ofNullable(objective);
  }

  /** The device's own floor, or 0 if it has none. */
  public int minKeyBits() {
    return minKeyBits;
  }

  public ForwardSecrecy forwardSecrecy() {
    return forwardSecrecy;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (this == other) {
      return true;
    }
    return other instanceof Offer that
        && ciphers.equals(that.ciphers)
        && Objects.equals(profileId, that.profileId)
        && hardware.equals(that.hardware)
        && messageBytes == that.messageBytes
        && objective == that.objective
        && minKeyBits == that.minKeyBits
        && forwardSecrecy == that.forwardSecrecy;
  }

  @Override
  public int hashCode() {
    return hash;
  }

  @Override
  public String toString() {
    return "Offer of " + ciphers + " for " + messageBytes + " bytes on " + hardware;
  }
}
