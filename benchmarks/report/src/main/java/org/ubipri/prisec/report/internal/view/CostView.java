package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Chart;
import org.ubipri.prisec.report.internal.layout.Panel;
import org.ubipri.prisec.report.internal.layout.Table;
import org.ubipri.prisec.report.internal.layout.View;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Implementation;
import org.ubipri.prisec.report.internal.study.Measure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Unit;

/** Time, energy and every other measure, each as a ranking. */
final class CostView {
  private CostView() {}

  static View of(Study study, List<Comparison> comparisons, int messageBytes) {
    List<Panel> panels = new ArrayList<>();
    List<String> cautions = new ArrayList<>();
    for (Comparison comparison : comparisons) {
      Measure measure = comparison.measure();
      boolean main = panels.isEmpty() || study.mainMeasures().contains(measure);
      List<Implementation> implementations = implementations(comparison);
      String title =
          comparison.title() + (implementations.size() == 1 ? " · " + implementations.get(0) : "");
      panels.add(
          Panel.of(title, table(study, comparison), bars(study, comparison)).foldedIf(!main));
      if (study.sweeps(measure)) {
        Sweep sweep = new Sweep(study, measure, UnaryOperator.identity());
        panels.add(sweep.panel(measure.title(), List.of()).foldedIf(true));
      }
    }
    if (comparisons.stream()
        .flatMap(it -> it.entries().stream())
        .anyMatch(it -> it.given().isExtrapolated())) {
      cautions.add(
          "Costs marked † are extrapolated: "
              + Unit.size(messageBytes)
              + " is outside their source's sizes, so the nearest size's cost per byte is used."
              + " At short messages, that leaves out the fixed cost of each.");
    }
    String method =
        study.profile().isPresent()
            ? "To encrypt and decrypt one message, on the cipher's cheapest backend. Best first."
            : "Best first, at the size nearest to "
                + Unit.size(messageBytes)
                + " that all the ciphers share. Where they share none, costs are compared per byte.";
    return new View("Cost per message", method, cautions, panels);
  }

  private static Table table(Study study, Comparison comparison) {
    List<String> headings = new ArrayList<>(List.of("Cipher"));
    if (comparison.perByte()) {
      headings.add("Per byte");
    }
    headings.add(comparison.measure().growsWithSize() ? "Each" : "Figure");
    // Without a sweep there is no throughput view to give it.
    Measure measure = comparison.measure();
    boolean rate = measure.isTime() && !study.sweeps(measure);
    if (rate) {
      headings.add("Throughput");
    }
    comparison.reference().ifPresent(hundred -> headings.add("Of " + study.referenceLabel()));
    boolean several = implementations(comparison).size() > 1;
    if (several) {
      headings.add("Implementation");
    }
    List<Table.Row> rows = new ArrayList<>();
    for (Comparison.Entry entry : comparison.entries()) {
      Figure given = entry.given();
      List<Cell> cells = new ArrayList<>();
      if (comparison.perByte()) {
        cells.add(Cell.of(entry.series(), entry.compared()));
      }
      cells.add(
          Cell.of(entry.series(), given)
              .withDetail(
                  comparison.sizesDiffer() && given.bytes() > 0 ? Unit.size(given.bytes()) : "")
              .withSpread());
      if (rate) {
        cells.add(Cell.of(entry.series(), ThroughputView.throughput(given)));
      }
      comparison.reference().ifPresent(hundred -> cells.add(comparison.percentage(entry.series())));
      if (several) {
        cells.add(Cell.words(given.implementation().toString()));
      }
      rows.add(new Table.Row(entry.series().label(), cells));
    }
    return new Table(headings, rows);
  }

  private static List<Implementation> implementations(Comparison comparison) {
    return comparison.entries().stream().map(it -> it.given().implementation()).distinct().toList();
  }

  private static Chart bars(Study study, Comparison comparison) {
    Map<Series, Figure> figures = new LinkedHashMap<>();
    comparison.entries().forEach(it -> figures.put(it.series(), it.compared()));
    return Bars.of(comparison.title(), study, figures);
  }
}
