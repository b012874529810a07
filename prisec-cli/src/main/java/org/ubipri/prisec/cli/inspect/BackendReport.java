package org.ubipri.prisec.cli.inspect;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import tools.jackson.databind.node.ObjectNode;

/** Which backend serves each cipher in this process, and why the others do not. */
record BackendReport(Backends backends, NativeMode mode) {
  private static final int SMALL_BYTES = 64;
  private static final int LARGE_BYTES = 16 << 10;

  ObjectNode addTo(ObjectNode json) {
    return json.put("nativeMode", modeName())
        .set("backends", JsonOutput.strings(available().map(Backend::name).toList()))
        .set("backendProblems", JsonOutput.strings(backends.problems()))
        .set("routes", JsonOutput.array(List.of(Cipher.values()), this::json));
  }

  /** Ends and prints a table of labels and values, and follows it with one of the ciphers. */
  void printAfter(Table summary, PrintWriter out) {
    summary.row("Native mode", modeName());
    summary.row("Backends", available().map(Backend::description).collect(joining(", ")));
    backends.problems().forEach(problem -> summary.row("Problem", problem));
    summary.print(out);
    out.println();
    Table table = new Table("Cipher", "Served by", "Not by");
    for (Cipher cipher : Cipher.values()) {
      String small = serving(cipher, SMALL_BYTES);
      String large = serving(cipher, LARGE_BYTES);
      table.row(
          cipher,
          small.equals(large) ? small : small + " at 64 B, " + large + " at 16 KiB",
          describe(passedOver(cipher)));
    }
    table.print(out);
  }

  private ObjectNode json(Cipher cipher) {
    ObjectNode passedOver = JsonOutput.object();
    passedOver(cipher).forEach(passedOver::put);
    return JsonOutput.object()
        .put("cipher", cipher.toString())
        .put("at64Bytes", serving(cipher, SMALL_BYTES))
        .put("at16KiB", serving(cipher, LARGE_BYTES))
        .set("passedOver", passedOver);
  }

  private String serving(Cipher cipher, int bytes) {
    return backends.available(cipher).isEmpty() ? "none" : backends.route(cipher, bytes).name();
  }

  private Map<String, String> passedOver(Cipher cipher) {
    List<String> serving = List.of(serving(cipher, SMALL_BYTES), serving(cipher, LARGE_BYTES));
    Map<String, String> reasons = new LinkedHashMap<>(backends.obstacles(cipher));
    String slower = backends.isRoutedByProfile(cipher) ? "measured slower" : "estimated slower";
    backends.available(cipher).stream()
        .map(Backend::name)
        .filter(name -> !serving.contains(name))
        .forEach(name -> reasons.put(name, slower));
    return reasons;
  }

  /** Backends with one reason share it: "jdk, bouncy-castle: estimated slower". */
  private static String describe(Map<String, String> reasons) {
    Map<String, String> names = new LinkedHashMap<>();
    reasons.forEach((name, reason) -> names.merge(reason, name, (a, b) -> a + ", " + b));
    return names.entrySet().stream()
        .map(entry -> entry.getValue() + ": " + entry.getKey())
        .collect(joining("; "));
  }

  private Stream<Backend> available() {
    return Stream.of(Cipher.values())
        .flatMap(cipher -> backends.available(cipher).stream())
        .distinct();
  }

  private String modeName() {
    return mode.name().toLowerCase(Locale.ROOT);
  }
}
