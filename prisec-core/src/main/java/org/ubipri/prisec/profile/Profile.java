package org.ubipri.prisec.profile;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.shipped.ShippedProfiles;

/** What ciphers cost on one kind of device. It ranks them, and never allows or forbids one. */
public final class Profile {
  private final String id;
  private final String description;
  private final HardwareClass hardware;
  private final @Nullable String fingerprint;
  private final List<Figure> figures;
  private final String json;

  Profile(
      String id,
      String description,
      HardwareClass hardware,
      @Nullable String fingerprint,
      List<Figure> figures,
      String json) {
    this.id = id;
    this.description = description;
    this.hardware = hardware;
    this.fingerprint = fingerprint;
    this.figures = List.copyOf(figures);
    this.json = json;
  }

  /**
   * Returns a profile that ships with PRISEC. {@code Prisec.profileNamed} also finds installed
   * ones.
   *
   * @throws InvalidInputException with the valid ids, if there is no such profile
   */
  public static Profile named(String id) {
    String known = Names.parse("profile", id, ShippedProfiles.ids().toArray(String[]::new));
    return parse(ShippedProfiles.json(known), known);
  }

  /**
   * Reads a profile file.
   *
   * @throws InvalidInputException with the file, the place and the cause
   */
  public static Profile load(Path file) {
    return parse(TextFiles.read(file), file.toString());
  }

  /**
   * Reads a profile's JSON. Messages call it {@code source}.
   *
   * @throws InvalidInputException with the place and the cause
   */
  public static Profile parse(String json, String source) {
    return ProfileFormat.read(json, source);
  }

  /** A lower-case name such as {@code redmi-note-3}. */
  public String id() {
    return id;
  }

  public String description() {
    return description;
  }

  public HardwareClass hardwareClass() {
    return hardware;
  }

  /** The fingerprint of the hardware that this was measured on, if it was measured. */
  public Optional<String> fingerprint() {
    return Optional.ofNullable(fingerprint);
  }

  /** The time to encrypt and decrypt one message, on the backend that is fastest at it. */
  public Optional<Cost> time(Cipher cipher, int messageBytes) {
    return cheapest(cipher, messageBytes, false);
  }

  /** The energy to encrypt and decrypt one message, on the backend that needs least. */
  public Optional<Cost> energy(Cipher cipher, int messageBytes) {
    return cheapest(cipher, messageBytes, true);
  }

  /** The time to expand a new key, on the backend that is fastest at it. It does not rank. */
  public Optional<Cost> keySetup(Cipher cipher) {
    return figuresOf(cipher)
        .flatMap(figure -> Stream.ofNullable(figure.keySetup()))
        .min(Comparator.comparingDouble(Cost::amount));
  }

  /** The names of the backends that have figures for a cipher. */
  public List<String> backends(Cipher cipher) {
    return figuresOf(cipher).map(Figure::backend).toList();
  }

  /** The JSON that this profile was read from, with any figures that {@link #limitedTo} hides. */
  public String toJson() {
    return json;
  }

  /** Keeps the figures whose backend name and cipher pass a test; empty if there are none. */
  public Optional<Profile> limitedTo(BiPredicate<String, Cipher> backends) {
    List<Figure> kept =
        figures.stream().filter(it -> backends.test(it.backend(), it.cipher())).toList();
    return kept.isEmpty()
        ? Optional.empty()
        : Optional.of(new Profile(id, description, hardware, fingerprint, kept, json));
  }

  private Stream<Figure> figuresOf(Cipher cipher) {
    return figures.stream().filter(figure -> figure.cipher() == cipher);
  }

  private Optional<Cost> cheapest(Cipher cipher, int messageBytes, boolean energy) {
    Cost best = null;
    for (Figure figure : figures) {
      Curve curve = energy ? figure.energy() : figure.time();
      if (figure.cipher() == cipher && curve != null) {
        Cost cost = curve.at(messageBytes, figure.backend());
        best = best == null || cost.amount() < best.amount() ? cost : best;
      }
    }
    return Optional.ofNullable(best);
  }

  @Override
  public String toString() {
    return id;
  }
}
