package org.ubipri.prisec;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.device.PowerSource;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.select.Selector;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch;

/**
 * Answers which cipher a device should use, for this user, in this place, and seals data with it.
 *
 * <pre>{@code
 * Prisec prisec = Prisec.builder().keys(Keyring.load(path)).build();
 * AccessContext theatre = AccessContext.of(AccessLevel.BASIC, Environment.PUBLIC);
 *
 * Decision decision = prisec.select(theatre);
 * byte[] sealed = prisec.seal(theatre, reading);
 * byte[] opened = prisec.open(sealed);
 * }</pre>
 *
 * <p>Build one and share it: it is immutable and safe for concurrent use. It detects the device,
 * reads profiles and loads backends only when a call first needs them.
 */
@SuppressWarnings("exports") // The superclasses add no public member.
public final class Prisec extends Wiring.Wired {
  /** What does not depend on the policy, and so is shared by {@link #withPolicy}. */
  private record Setup(
      Lazy<Capabilities> capabilities,
      boolean detected,
      Lazy<Backends> backends,
      boolean backendsChosen,
      ProfileMatcher profiles,
      Supplier<Keyring> keys,
      SealingListener listener) {}

  private final Setup setup;
  private final Policy policy;
  private final Lazy<ProfileMatch> ownProfile;
  private final Lazy<Selector> local;
  private final Selector remote;
  private final ContentKeys contentKeys;
  private final Opener anyCipher;

  private Prisec(Setup setup, Policy policy) {
    super(() -> allowedBackends(setup, policy), setup.profiles().library());
    this.setup = setup;
    this.policy = policy;
    this.ownProfile = new Lazy<>(this::matchOwnProfile);
    this.local =
        new Lazy<>(() -> new Selector(policy, this::canRun, any -> profileMatch(), objective()));
    this.remote =
        wireRemote(new Selector(policy, this::canRun, setup.profiles()::remote, Objective.SPEED));
    this.contentKeys = new ContentKeys(setup.keys(), this::backends);
    this.anyCipher = new Opener(contentKeys, cipher -> {}, setup.listener());
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * Picks the cipher for this device and messages of 128 bytes. Asking again allocates nothing.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Decision select(AccessContext context) {
    return select(context, Offer.any());
  }

  /**
   * Picks the cipher for this device, with the offer's ciphers, message size, objective and floor.
   * The profile and the hardware stay this device's.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Decision select(AccessContext context, Offer offer) {
    return local.get().select(context, offer);
  }

  /**
   * Picks the cipher for a remote device, among those that this process can run too. That device's
   * profile ranks, found by its id or else by its class; failing both, the built-in rule does.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Decision selectFor(AccessContext context, Offer offer) {
    return remote.select(context, offer);
  }

  /**
   * Seals data in the cipher that {@link #select(AccessContext)} picks.
   *
   * @see Sealer#seal(byte[])
   */
  public byte[] seal(AccessContext context, byte[] data) {
    return sealer(context).seal(data);
  }

  /**
   * Seals data that will open only with the same associated data, such as its row's id.
   *
   * @see Sealer#seal(byte[], byte[])
   */
  public byte[] seal(AccessContext context, byte[] data, byte[] associatedData) {
    return sealer(context).seal(data, associatedData);
  }

  /**
   * Seals from one buffer into another.
   *
   * @see Sealer#seal(ByteBuffer, byte[], ByteBuffer)
   */
  public void seal(AccessContext context, ByteBuffer data, byte[] associatedData, ByteBuffer out) {
    sealer(context).seal(data, associatedData, out);
  }

  /**
   * Opens what any key of the keyring sealed, whatever the policy was then.
   *
   * @see Opener#open(byte[])
   */
  public byte[] open(byte[] sealed) {
    return anyCipher.open(sealed);
  }

  /**
   * Opens what was sealed with this associated data.
   *
   * @see Opener#open(byte[], byte[])
   */
  public byte[] open(byte[] sealed, byte[] associatedData) {
    return anyCipher.open(sealed, associatedData);
  }

  /**
   * Opens from one buffer into another.
   *
   * @see Opener#open(ByteBuffer, byte[], ByteBuffer)
   */
  public void open(ByteBuffer sealed, byte[] associatedData, ByteBuffer out) {
    anyCipher.open(sealed, associatedData, out);
  }

  /**
   * Seals in the allowed cipher that is cheapest on this device.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Sealer sealer(AccessContext context) {
    return sealerIgnoringPolicy(select(context).cipher());
  }

  /**
   * Seals in the cipher that {@link #select(AccessContext, Offer)} picks for this device: among the
   * offer's ciphers, or for its message size, and only if the policy allows it.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Sealer sealer(AccessContext context, Offer offer) {
    return sealerIgnoringPolicy(select(context, offer).cipher());
  }

  /**
   * Seals in the allowed cipher that is cheapest on the device that will open the data.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Sealer sealerFor(AccessContext context, Profile device) {
    ProfileMatch match = ProfileMatcher.named(device);
    Selector selector = new Selector(policy, this::canRun, any -> match, Objective.SPEED);
    return sealerIgnoringPolicy(selector.select(context, Offer.any()).cipher());
  }

  /**
   * Seals in the cipher that {@link #selectFor} picks, for a device that has only some ciphers.
   *
   * @throws RefusedException if the policy leaves no cipher
   */
  public Sealer sealerFor(AccessContext context, Offer device) {
    return sealerIgnoringPolicy(selectFor(context, device).cipher());
  }

  /** Seals in this cipher, even if the policy does not list it. No floor is checked. */
  public Sealer sealerIgnoringPolicy(Cipher cipher) {
    return new Sealer(contentKeys, cipher, setup.listener());
  }

  /** Opens only data whose cipher the policy allows in this context today. */
  public Opener opener(AccessContext floor) {
    return new Opener(contentKeys, cipher -> requireAllowed(floor, cipher), setup.listener());
  }

  /** What this device tells a server: its profile, and the ciphers that it can and may run. */
  public Offer offer() {
    ProfileMatch match = profileMatch();
    List<Cipher> ciphers =
        Stream.of(Cipher.values())
            .filter(cipher -> policy.lists(cipher) && cipher.tagBytes() >= policy.minTagBytes())
            .filter(this::canRun)
            .toList();
    Offer offer =
        Offer.any()
            .withCiphers(ciphers)
            .withHardwareClass(match.hardwareClass())
            .withObjective(objective());
    return match.profile().map(profile -> offer.withProfileId(profile.id())).orElse(offer);
  }

  public Policy policy() {
    return policy;
  }

  /** Returns the same device under another policy. Nothing is detected or loaded again. */
  public Prisec withPolicy(Policy other) {
    return new Prisec(setup, other);
  }

  /**
   * The name of the implementation that computes a cipher here, such as {@code jdk}, for logs and
   * health checks. All give the same bytes, and later releases may have others.
   *
   * @throws UnavailableException if the policy leaves the cipher none
   */
  public String backendFor(Cipher cipher, int messageBytes) {
    return backends().route(cipher, messageBytes).name();
  }

  /** Why implementations that are installed, such as the native ones, are not in use. */
  public List<String> backendProblems() {
    return backends().problems();
  }

  private Backends backends() {
    return Wiring.backendsOf(this);
  }

  public Capabilities capabilities() {
    return setup.capabilities().get();
  }

  /** This device's profile, and why it matched. */
  public ProfileMatch profileMatch() {
    return ownProfile.get();
  }

  /**
   * Finds a profile among the known ones, the shipped ones and those installed in the home folder.
   *
   * @throws InvalidInputException with the valid ids, if there is no such profile
   */
  public Profile profileNamed(String id) {
    return setup.profiles().library().named(id);
  }

  private void requireAllowed(AccessContext floor, Cipher cipher) {
    int bits = policy.minKeyBits(floor);
    if (!policy.permits(floor, cipher)) {
      throw new RefusedException(
          "The data is sealed in %s, which policy %s does not allow here (%s; floor %d bits)."
              .formatted(cipher, policy, floor, bits));
    }
  }

  private Objective objective() {
    return capabilities().powerSource() == PowerSource.BATTERY ? Objective.ENERGY : Objective.SPEED;
  }

  private static Backends allowedBackends(Setup setup, Policy policy) {
    // Ciphers run on the real hardware, whichever device has been described.
    Capabilities real = setup.detected() ? setup.capabilities().get() : Capabilities.detect();
    Backends loaded = setup.backends().get();
    Backends all = setup.profiles().measuredOn(real).map(loaded::routedBy).orElse(loaded);
    return policy.requiresConstantTime() ? all.constantTimeOnly() : all;
  }

  /** Every cipher has a Java backend, so none is loaded to ask unless the choice was narrowed. */
  private boolean canRun(Cipher cipher) {
    boolean narrowed = setup.backendsChosen() || policy.requiresConstantTime();
    return !narrowed || !backends().available(cipher).isEmpty();
  }

  /**
   * This process's backends say nothing about another device. One that the policy bars still
   * counts, or its cipher would rank last though another backend serves it.
   */
  private ProfileMatch matchOwnProfile() {
    return setup.detected()
        ? setup.profiles().local(capabilities(), cipher -> setup.backends().get().names(cipher))
        : setup.profiles().described(capabilities());
  }

  /** Every setting is optional. Not safe for concurrent use. */
  public static final class Builder extends Wiring.Wirable {
    private @Nullable Policy policy;
    private @Nullable Profile profile;
    private @Nullable Capabilities capabilities;
    private @Nullable Path home;
    private NativeMode nativeMode = NativeMode.AUTO;
    private final List<Profile> knownProfiles = new ArrayList<>();
    private Supplier<Keyring> keys = Builder::noKeys;
    private SealingListener listener = new SealingListener() {};

    private Builder() {}

    /** Gives the keys that sealing and opening need. Selection and CoAP need none. */
    public Builder keys(Keyring value) {
      Objects.requireNonNull(value, "keys");
      return keys(() -> value);
    }

    /**
     * Gives keys that rotate while the service runs. The supplier is asked for every message, so it
     * must answer from memory, with the same instance until the keys change.
     */
    public Builder keys(Supplier<Keyring> current) {
      keys = Objects.requireNonNull(current, "keys");
      return this;
    }

    /** Hears of every message that is sealed, opened or rejected. */
    public Builder listener(SealingListener value) {
      listener = value;
      return this;
    }

    private static Keyring noKeys() {
      throw new IllegalStateException("Sealing needs keys. Give the builder a Keyring.");
    }

    /** Replaces the policy {@code default}. */
    public Builder policy(Policy value) {
      policy = value;
      return this;
    }

    /** Names this device's profile, so that none is matched. All its figures count. */
    public Builder profile(Profile value) {
      profile = value;
      return this;
    }

    /** Describes the device instead of detecting it. All figures of its profile then count. */
    public Builder capabilities(Capabilities value) {
      capabilities = value;
      return this;
    }

    /** Says whether to use native backends; by default they are used if they load. */
    public Builder nativeMode(NativeMode value) {
      nativeMode = value;
      return this;
    }

    /** Adds profiles that devices may name or match. They come before the shipped ones. */
    public Builder knownProfiles(Collection<Profile> profiles) {
      knownProfiles.addAll(profiles);
      return this;
    }

    /** Replaces {@code $PRISEC_HOME}, whose folder {@code profiles} holds measured profiles. */
    public Builder home(Path folder) {
      home = folder;
      return this;
    }

    /**
     * Builds the instance.
     *
     * @throws UnavailableException if native backends are required and cannot be had
     */
    public Prisec build() {
      Capabilities described = capabilities;
      NativeMode mode = nativeMode;
      Backends backends = Wiring.chosenFor(this);
      Backends loaded =
          backends == null && mode == NativeMode.REQUIRED ? Backends.load(mode) : backends;
      ProfileLibrary library =
          new ProfileLibrary(home != null ? home : Home.locate(), knownProfiles);
      Setup setup =
          new Setup(
              new Lazy<>(() -> described != null ? described : Capabilities.detect()),
              described == null,
              new Lazy<>(() -> loaded != null ? loaded : Backends.load(mode)),
              backends != null,
              new ProfileMatcher(library, profile),
              keys,
              listener);
      return new Prisec(setup, policy != null ? policy : Policy.named("default"));
    }
  }
}
