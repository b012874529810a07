package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Panel;
import org.ubipri.prisec.report.internal.layout.Table;
import org.ubipri.prisec.report.internal.layout.View;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Implementation;
import org.ubipri.prisec.report.internal.study.Measure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Trait;
import org.ubipri.prisec.report.internal.study.Unit;

/** Everything that the other views start from, slower backends included. */
final class FiguresView {
  private FiguresView() {}

  static View of(Study study) {
    List<Panel> panels = new ArrayList<>();
    if (study.profile().isEmpty()) {
      panels.add(Panel.of("The ciphers", catalogue(study)).foldedIf(true));
    }
    for (Measure measure : study.measures()) {
      panels.add(Panel.of(measure.title(), figures(study, measure)).foldedIf(true));
    }
    return new View("All figures", "Each implementation, with its spread.", List.of(), panels);
  }

  private static Table catalogue(Study study) {
    List<Trait> traits =
        Stream.of(Trait.values())
            .filter(trait -> study.series().stream().anyMatch(it -> !it.trait(trait).isEmpty()))
            .toList();
    List<String> headings = new ArrayList<>(List.of("Cipher", "Implementation"));
    traits.forEach(trait -> headings.add(trait.title()));
    List<Table.Row> rows = new ArrayList<>();
    for (Series series : study.series()) {
      Stream<String> texts =
          Stream.concat(
              Stream.of(series.implementations().get(0).toString()),
              traits.stream().map(series::trait));
      rows.add(new Table.Row(series.cipher(), texts.map(Cell::words).toList()));
    }
    return new Table(headings, rows);
  }

  private static Table figures(Study study, Measure measure) {
    List<Integer> sizes =
        study.series().stream()
            .flatMap(it -> it.figures(measure))
            .map(Figure::bytes)
            .distinct()
            .sorted()
            .toList();
    List<String> headings = new ArrayList<>(List.of("Cipher", "Implementation"));
    sizes.forEach(size -> headings.add(size > 0 ? Unit.size(size) : "Figure"));
    List<Table.Row> rows = new ArrayList<>();
    for (Series series : study.series()) {
      for (Implementation implementation : series.implementations()) {
        Map<Integer, Cell> bySize = new HashMap<>();
        series
            .figures(measure)
            .filter(it -> it.implementation().equals(implementation))
            .forEach(it -> bySize.put(it.bytes(), Cell.of(series, it).withSpread()));
        if (!bySize.isEmpty()) {
          List<Cell> cells = new ArrayList<>(List.of(Cell.words(implementation.toString())));
          sizes.forEach(size -> cells.add(bySize.getOrDefault(size, Cell.MISSING)));
          rows.add(new Table.Row(series.cipher(), cells));
        }
      }
    }
    return new Table(headings, rows);
  }
}
