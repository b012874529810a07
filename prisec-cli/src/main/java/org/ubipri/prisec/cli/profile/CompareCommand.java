package org.ubipri.prisec.cli.profile;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec profile compare}. */
@Command(
    name = "compare",
    description = "Compare two profiles' times, and the decisions that follow.",
    footer = "  prisec profile compare redmi-note-3 redmi-note-3-soft-aes")
final class CompareCommand implements Runnable {
  private record Pair(Cipher cipher, int bytes, Cost first, Cost second) {
    double ratio() {
      return second.amount() / first.amount();
    }

    boolean isWithinSpread() {
      return Math.max(ratio(), 1 / ratio()) - 1 <= Math.max(first.spread(), second.spread());
    }

    boolean isExtrapolated() {
      return first.extrapolated() || second.extrapolated();
    }
  }

  private record Change(int bytes, int minKeyBits, Cipher first, Cipher second) {}

  @Parameters(
      index = "0",
      paramLabel = "FIRST",
      description = "A profile's id or file.",
      completionCandidates = Choices.Profiles.class)
  private Profile first;

  @Parameters(
      index = "1",
      paramLabel = "SECOND",
      description = "The one to compare with it.",
      completionCandidates = Choices.Profiles.class)
  private Profile second;

  @Mixin private final ViewOptions view = new ViewOptions();
  @Mixin private final PolicyOption policy = new PolicyOption();
  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    List<Change> changes = changes();
    output.print(() -> json(changes), out -> print(changes, out));
  }

  private List<Cipher> sharedCiphers() {
    return view.ciphersOf(first).stream().filter(it -> !second.backends(it).isEmpty()).toList();
  }

  private List<Cipher> onlyIn(Profile one, Profile other) {
    return view.ciphersOf(one).stream().filter(it -> other.backends(it).isEmpty()).toList();
  }

  private Optional<Pair> pair(Cipher cipher, int bytes) {
    return first
        .time(cipher, bytes)
        .filter(unused -> bytes <= cipher.maxMessageBytes())
        .flatMap(a -> second.time(cipher, bytes).map(b -> new Pair(cipher, bytes, a, b)));
  }

  /** Levels and environments with one floor have one decision, so each floor is listed once. */
  private List<Change> changes() {
    Prisec before = Prisec.builder().policy(policy.policy()).profile(first).build();
    Prisec after = Prisec.builder().policy(policy.policy()).profile(second).build();
    Set<Change> changes = new LinkedHashSet<>();
    for (int bytes : view.sizes()) {
      Offer offer = Offer.any().withMessageBytes(bytes).withObjective(Objective.SPEED);
      for (AccessLevel level : EnumSet.complementOf(EnumSet.of(AccessLevel.BLOCKED))) {
        for (Environment environment : Environment.values()) {
          AccessContext context = AccessContext.of(level, environment);
          try {
            Decision decision = before.select(context, offer);
            Cipher other = after.select(context, offer).cipher();
            if (decision.cipher() != other) {
              changes.add(new Change(bytes, decision.minKeyBits(), decision.cipher(), other));
            }
          } catch (RefusedException underBoth) {
            // A profile only ranks, so it cannot change a refusal.
          }
        }
      }
    }
    return List.copyOf(changes);
  }

  private void print(List<Change> changes, PrintWriter out) {
    out.printf("Time on %s as a multiple of that on %s%n%n", second, first);
    List<Integer> sizes = view.sizes();
    List<String> headings = new ArrayList<>(List.of("Cipher"));
    sizes.forEach(bytes -> headings.add(ProfileReport.size(bytes)));
    headings.add("Origin");
    Table ratios =
        new Table(headings.toArray(String[]::new))
            .alignRight(IntStream.rangeClosed(1, sizes.size()).toArray());
    for (Cipher cipher : sharedCiphers()) {
      List<Object> row = new ArrayList<>(List.of(cipher));
      sizes.forEach(bytes -> row.add(pair(cipher, bytes).map(CompareCommand::cell).orElse("-")));
      row.add(origins(cipher));
      ratios.row(row.toArray());
    }
    ratios.print(out);
    out.printf("%nAn = marks a difference within the spread, and a ~ an extrapolated cost.%n");
    printOnlyIn(first, second, out);
    printOnlyIn(second, first, out);
    out.println();
    if (changes.isEmpty()) {
      out.println("Both lead to the same decisions at these sizes.");
      return;
    }
    Table table =
        new Table("Size", "Floor", "Chosen on " + first, "Chosen on " + second).alignRight(0, 1);
    changes.forEach(
        it ->
            table.row(
                ProfileReport.size(it.bytes()),
                it.minKeyBits() + " bits",
                it.first(),
                it.second()));
    table.print(out);
  }

  private String origins(Cipher cipher) {
    return ProfileReport.originsText(
        view.sizes().stream()
            .flatMap(bytes -> pair(cipher, bytes).stream())
            .flatMap(it -> Stream.of(it.first(), it.second())));
  }

  private void printOnlyIn(Profile one, Profile other, PrintWriter out) {
    if (!onlyIn(one, other).isEmpty()) {
      out.println("Only " + one + " has " + Names.join(onlyIn(one, other)) + ".");
    }
  }

  private static String cell(Pair pair) {
    String mark = pair.isExtrapolated() ? "~" : pair.isWithinSpread() ? "=" : "";
    return mark + new BigDecimal(pair.ratio(), new MathContext(3)).toPlainString();
  }

  private ObjectNode json(List<Change> changes) {
    List<Pair> times = new ArrayList<>();
    for (Cipher cipher : sharedCiphers()) {
      view.sizes().forEach(bytes -> pair(cipher, bytes).ifPresent(times::add));
    }
    return JsonOutput.object()
        .put("first", first.toString())
        .put("second", second.toString())
        .set("times", JsonOutput.array(times, CompareCommand::json))
        .set("onlyInFirst", JsonOutput.strings(onlyIn(first, second)))
        .set("onlyInSecond", JsonOutput.strings(onlyIn(second, first)))
        .set("changedDecisions", JsonOutput.array(changes, CompareCommand::json));
  }

  private static ObjectNode json(Pair pair) {
    return JsonOutput.object()
        .put("cipher", pair.cipher().toString())
        .put("bytes", pair.bytes())
        .put("firstNanos", pair.first().amount())
        .put("firstOrigin", pair.first().origin().toString())
        .put("secondNanos", pair.second().amount())
        .put("secondOrigin", pair.second().origin().toString())
        .put("ratio", pair.ratio())
        .put("withinSpread", pair.isWithinSpread())
        .put("extrapolated", pair.isExtrapolated());
  }

  private static ObjectNode json(Change change) {
    return JsonOutput.object()
        .put("bytes", change.bytes())
        .put("minKeyBits", change.minKeyBits())
        .put("first", change.first().toString())
        .put("second", change.second().toString());
  }
}
