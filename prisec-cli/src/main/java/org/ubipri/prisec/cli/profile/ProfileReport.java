package org.ubipri.prisec.cli.profile;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Offer;
import tools.jackson.databind.node.ObjectNode;

/** A profile's figures, for people and as JSON. */
public final class ProfileReport {
  /** The range of CoAP's messages, the size that ranks by default, and bulk data. */
  static final List<Integer> SIZES = List.of(16, 128, 1 << 10, 16 << 10, 1 << 20);

  private static final int TYPICAL_BYTES = Offer.any().messageBytes();

  private ProfileReport() {}

  /** Each cipher's round trip on its fastest backend, cheapest first. */
  public static void printFastest(Profile profile, PrintWriter out) {
    out.println("Time to encrypt and decrypt one message, on the fastest backend for its size");
    out.println();
    Table table = table("Backend at " + size(TYPICAL_BYTES), SIZES, "Spread", "Key set-up");
    for (Cipher cipher : ranked(profile)) {
      table.row(timeRow(profile, cipher, SIZES).toArray());
    }
    table.print(out);
    printLegend(out);
  }

  /** Every backend's figures, and then any for energy. */
  static void printAll(
      Profile profile, List<Cipher> ciphers, List<Integer> sizes, PrintWriter out) {
    Table times = table("Backend", sizes, "Spread", "Key set-up");
    Table energies = table("Backend", sizes);
    boolean hasEnergy = false;
    for (Cipher cipher : ciphers) {
      for (String backend : profile.backends(cipher)) {
        Profile own = profile.limitedTo((name, any) -> name.equals(backend)).orElseThrow();
        times.row(timeRow(own, cipher, sizes).toArray());
        Optional<Cost> energy = own.energy(cipher, TYPICAL_BYTES);
        if (energy.isPresent()) {
          List<Object> row = new ArrayList<>(List.of(cipher, backend));
          sizes.forEach(bytes -> row.add(cell(cipher, bytes, own.energy(cipher, bytes))));
          row.add(energy.get().origin());
          energies.row(row.toArray());
          hasEnergy = true;
        }
      }
    }
    out.printf("Time to encrypt and decrypt one message%n%n");
    times.print(out);
    if (hasEnergy) {
      out.printf("%nEnergy to encrypt and decrypt one message%n%n");
      energies.print(out);
    }
    printLegend(out);
  }

  /** What a list says of a profile. */
  public static ObjectNode json(Profile profile) {
    return JsonOutput.object()
        .put("id", profile.id())
        .put("description", profile.description())
        .put("architecture", profile.hardwareClass().architecture().toString())
        .put("fingerprint", profile.fingerprint().orElse(null))
        .put("ciphers", ranked(profile).size())
        .set("timeOrigins", JsonOutput.strings(origins(times(profile))))
        .set("energyOrigins", JsonOutput.strings(origins(energies(profile))));
  }

  /** Where the energy figures come from. */
  public static String energy(Profile profile, String ifNone) {
    List<String> sources =
        energies(profile).map(cost -> cost.origin() + ". " + cost.source()).distinct().toList();
    if (sources.size() <= 1) {
      return sources.isEmpty() ? ifNone : sources.get(0);
    }
    Map<Origin, List<Cipher>> byOrigin = new EnumMap<>(Origin.class);
    for (Cipher cipher : ranked(profile)) {
      profile
          .energy(cipher, TYPICAL_BYTES)
          .ifPresent(
              it -> byOrigin.computeIfAbsent(it.origin(), any -> new ArrayList<>()).add(cipher));
    }
    return byOrigin.entrySet().stream()
        .map(entry -> entry.getKey() + " for " + Names.join(entry.getValue()))
        .collect(joining("; "));
  }

  /** The ciphers that have figures, fastest first at the size that ranks by default. */
  static List<Cipher> ranked(Profile profile) {
    return Stream.of(Cipher.values())
        .filter(cipher -> !profile.backends(cipher).isEmpty())
        .sorted(
            Comparator.comparingDouble(
                it -> profile.time(it, TYPICAL_BYTES).orElseThrow().amount()))
        .toList();
  }

  static Stream<Cost> times(Profile profile) {
    return costs(profile, (own, cipher) -> own.time(cipher, TYPICAL_BYTES));
  }

  static Stream<Cost> energies(Profile profile) {
    return costs(profile, (own, cipher) -> own.energy(cipher, TYPICAL_BYTES));
  }

  static String originsText(Stream<Cost> costs) {
    List<Origin> origins = origins(costs);
    return origins.isEmpty() ? "-" : origins.stream().map(Origin::toString).collect(joining(", "));
  }

  private static List<Origin> origins(Stream<Cost> costs) {
    return costs.map(Cost::origin).distinct().sorted().toList();
  }

  static String size(int bytes) {
    if (bytes % (1 << 20) == 0) {
      return (bytes >> 20) + " MiB";
    }
    return bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " B";
  }

  /** A cost with a mark if it is extrapolated; a dash where the cipher cannot take the size. */
  static String cell(Cipher cipher, int bytes, Optional<Cost> cost) {
    return cost.filter(unused -> bytes <= cipher.maxMessageBytes())
        .map(it -> (it.extrapolated() ? "~" : "") + it)
        .orElse("-");
  }

  private static Stream<Cost> costs(
      Profile profile, BiFunction<Profile, Cipher, Optional<Cost>> of) {
    return Stream.of(Cipher.values())
        .flatMap(
            cipher ->
                profile.backends(cipher).stream()
                    .flatMap(
                        backend -> profile.limitedTo((name, any) -> name.equals(backend)).stream())
                    .flatMap(own -> of.apply(own, cipher).stream()));
  }

  /**
   * The columns of a cipher, its backend, figures for each size and these others, and an origin.
   */
  private static Table table(String backendHeading, List<Integer> sizes, String... figures) {
    List<String> headings = new ArrayList<>(List.of("Cipher", backendHeading));
    sizes.forEach(bytes -> headings.add(size(bytes)));
    headings.addAll(List.of(figures));
    headings.add("Origin");
    return new Table(headings.toArray(String[]::new))
        .alignRight(IntStream.range(2, headings.size() - 1).toArray());
  }

  private static List<Object> timeRow(Profile profile, Cipher cipher, List<Integer> sizes) {
    Cost typical = profile.time(cipher, TYPICAL_BYTES).orElseThrow();
    List<Object> row = new ArrayList<>(List.of(cipher, typical.backend()));
    sizes.forEach(bytes -> row.add(cell(cipher, bytes, profile.time(cipher, bytes))));
    row.add(
        typical.spread() > 0 ? String.format(Locale.ROOT, "%.1f%%", 100 * typical.spread()) : "-");
    row.add(
        profile
            .limitedTo((name, any) -> name.equals(typical.backend()))
            .flatMap(own -> own.keySetup(cipher))
            .map(Cost::toString)
            .orElse("-"));
    row.add(typical.origin());
    return row;
  }

  private static void printLegend(PrintWriter out) {
    out.println();
    out.println(
        "The spread is at "
            + size(TYPICAL_BYTES)
            + ". A ~ marks a cost outside the measured sizes.");
  }
}
