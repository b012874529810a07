package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Fact;
import org.ubipri.prisec.report.internal.layout.Panel;
import org.ubipri.prisec.report.internal.layout.Table;
import org.ubipri.prisec.report.internal.layout.View;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Measure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Trait;
import org.ubipri.prisec.report.internal.study.Unit;
import org.ubipri.prisec.report.internal.view.Crossovers.Crossover;

/** Throughput against message size, and where the lines cross. */
final class ThroughputView {
  private static final String TITLE = "Throughput";

  /** The floors above the lowest. Ciphers with short keys would hide what happens at them. */
  private static final List<Integer> FLOORS = List.of(192, 256);

  private ThroughputView() {}

  /** Empty if nothing was timed at two sizes. */
  static Optional<View> of(Study study) {
    return study.widest(it -> it.isSpeed() && study.sweeps(it)).map(it -> view(study, it));
  }

  private static View view(Study study, Measure speed) {
    Crossovers search = new Crossovers(study, speed);
    Map<String, List<Crossover>> leaders = new LinkedHashMap<>();
    List<Crossover> overall = search.among(study.series());
    leaders.put("All ciphers", overall);
    for (int floor : FLOORS) {
      List<Series> field = study.series().stream().filter(it -> keyBits(it) >= floor).toList();
      if (field.size() < study.series().size()) {
        leaders.put("Keys of " + floor + " bits or more", search.among(field));
      }
    }
    Map<String, List<Crossover>> pairs = new LinkedHashMap<>();
    for (Series series : study.series()) {
      study
          .reference()
          .ifPresent(
              hundred ->
                  pairs.put(
                      series.label() + " and " + hundred.label(),
                      search.among(List.of(hundred, series))));
    }

    List<Crossover> rings = overall.stream().filter(Crossover::clear).toList();
    String title = speed.unit().equals(Unit.CYCLES) ? "Cost" : TITLE;
    List<Panel> panels = new ArrayList<>();
    panels.add(new Sweep(study, speed, ThroughputView::throughput).panel(title, rings));
    panel("Crossovers: where the fastest cipher changes", leaders).ifPresent(panels::add);
    panel("Crossovers with " + study.referenceLabel(), pairs).ifPresent(panels::add);
    String finding =
        !rings.isEmpty()
            ? "Rings mark where the fastest cipher changes."
            : "The fastest cipher is never overtaken at these sizes"
                + (overall.isEmpty() ? "." : ", except within noise.");
    return new View(TITLE, method(speed) + " " + finding, List.of(), panels);
  }

  private static String method(Measure speed) {
    String work =
        switch (speed.metric()) {
          case Measure.ENCRYPT -> "encrypted";
          case Measure.DECRYPT -> "decrypted";
          default -> "encrypted or decrypted";
        };
    return speed.unit().equals(Unit.CYCLES)
        ? "Cycles for each byte " + work + "; fewer is better."
        : "Bytes " + work + " each second; more is better.";
  }

  /** A round trip passes over the message twice. */
  static Figure throughput(Figure cost) {
    double bytes = cost.bytes() * (cost.measure().metric().equals(Measure.ROUND_TRIP) ? 2.0 : 1.0);
    String metric = cost.measure().metric() + "-throughput";
    return cost.measure().unit().equals(Unit.CYCLES)
        ? cost.as(metric, Unit.CYCLES.perByte(), cost.value() / bytes)
        : cost.as(metric, Unit.BYTES_PER_SECOND, 1e9 * bytes / cost.value());
  }

  /** Folded if all its crossovers are within noise, and empty if there are none. */
  private static Optional<Panel> panel(String title, Map<String, List<Crossover>> byField) {
    List<Table.Row> rows = new ArrayList<>();
    byField.forEach((field, crossovers) -> rows.addAll(rows(field, crossovers)));
    boolean noise = byField.values().stream().flatMap(List::stream).noneMatch(Crossover::clear);
    Table table =
        new Table(List.of("Among", "Faster below", "Crossover", "Faster from there"), rows);
    return rows.isEmpty() ? Optional.empty() : Optional.of(Panel.of(title, table).foldedIf(noise));
  }

  private static List<Table.Row> rows(String field, List<Crossover> crossovers) {
    List<Table.Row> rows = new ArrayList<>();
    for (Crossover it : crossovers) {
      String noise = it.clear() ? "" : "within noise";
      String condition =
          field + ": overtakes " + it.loser().label() + (it.clear() ? "" : ", " + noise);
      Figure size = it.figure().withoutSpread().as("crossover", Unit.BYTES, it.figure().bytes());
      Cell at = Cell.of(new Fact(it.winner().cipher(), condition, size)).withDetail(noise);
      rows.add(
          new Table.Row(
              field, List.of(Cell.words(it.loser().label()), at, Cell.words(it.winner().label()))));
    }
    return rows;
  }

  private static int keyBits(Series series) {
    String bits = series.trait(Trait.KEY_BITS);
    return bits.matches("\\d{1,9}") ? Integer.parseInt(bits) : 0;
  }
}
