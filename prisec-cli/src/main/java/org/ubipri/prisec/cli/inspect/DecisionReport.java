package org.ubipri.prisec.cli.inspect;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.cli.support.DeviceReport;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.selection.Candidate;
import org.ubipri.prisec.selection.Decision;
import tools.jackson.databind.node.ObjectNode;

/** A decision with its explanation, for people and as JSON. */
final class DecisionReport {
  private static final int NAMES_PER_LINE = 3;

  private DecisionReport() {}

  static void print(Decision decision, PrintWriter out) {
    Table summary =
        new Table()
            .row("Cipher", decision.cipher())
            .row("Why", decision.reason())
            .row("Floor", decision.minKeyBits() + " bits (" + decision.context() + ")")
            .row("Policy", decision.policy())
            .row("Profile", DeviceReport.describe(decision.profileMatch()))
            .row(
                "Objective",
                decision.objective() + ", for " + decision.messageBytes() + "-byte messages");
    decision.notes().forEach(note -> summary.row("Note", note));
    summary.print(out);
    out.println();
    ranked(decision).print(out);
    out.println();
    excluded(decision).print(out);
  }

  private static Table ranked(Decision decision) {
    boolean hasCosts = decision.candidates().get(0).cost().isPresent();
    Table table =
        hasCosts
            ? new Table("Rank", "Cipher", "Encrypt + decrypt", "Origin", "Backend")
            : new Table("Rank", "Cipher");
    int rank = 0;
    for (Candidate candidate : decision.candidates()) {
      if (candidate.cost().isPresent()) {
        Cost cost = candidate.cost().get();
        String origin = cost.origin() + (cost.extrapolated() ? ", extrapolated" : "");
        table.row(++rank, candidate.cipher(), cost, origin, cost.backend());
      } else if (candidate.exclusion().isEmpty()) {
        table.row(++rank, candidate.cipher(), hasCosts ? "no figure" : "");
      }
    }
    return table.alignRight(0, 2);
  }

  private static Table excluded(Decision decision) {
    Map<String, List<String>> byCause = new LinkedHashMap<>();
    for (Candidate candidate : decision.candidates()) {
      if (candidate.exclusion().isPresent()) {
        byCause
            .computeIfAbsent(candidate.exclusion().get(), cause -> new ArrayList<>())
            .add(candidate.cipher().toString());
      }
    }
    Table table = new Table("Excluded", "Ciphers");
    byCause.forEach(
        (cause, names) -> {
          for (int from = 0; from < names.size(); from += NAMES_PER_LINE) {
            List<String> line = names.subList(from, Math.min(from + NAMES_PER_LINE, names.size()));
            table.row(from == 0 ? cause : "", String.join(", ", line));
          }
        });
    return table;
  }

  static ObjectNode json(Decision decision) {
    return JsonOutput.object()
        .put("cipher", decision.cipher().toString())
        .put("keyBits", decision.cipher().keyBits())
        .put("coseId", decision.cipher().coseId())
        .put("reason", decision.reason())
        .put("level", decision.context().level().toString())
        .put("environment", decision.context().environment().toString())
        .put("minKeyBits", decision.minKeyBits())
        .put("policy", decision.policy().toString())
        .put("profile", decision.profile().map(Object::toString).orElse(null))
        .put("profileMatch", decision.profileMatch().kind().toString())
        .put("profileReason", decision.profileMatch().reason())
        .put("objective", decision.objective().toString())
        .put("messageBytes", decision.messageBytes())
        .set("notes", JsonOutput.strings(decision.notes()))
        .set("candidates", JsonOutput.array(decision.candidates(), DecisionReport::json));
  }

  private static ObjectNode json(Candidate candidate) {
    return JsonOutput.object()
        .put("cipher", candidate.cipher().toString())
        .set("cost", candidate.cost().map(DecisionReport::json).orElse(null))
        .put("excluded", candidate.exclusion().orElse(null));
  }

  private static ObjectNode json(Cost cost) {
    return JsonOutput.object()
        .put("amount", cost.amount())
        .put("unit", cost.unit().toString())
        .put("spread", cost.spread())
        .put("extrapolated", cost.extrapolated())
        .put("backend", cost.backend())
        .put("origin", cost.origin().toString())
        .put("source", cost.source());
  }
}
