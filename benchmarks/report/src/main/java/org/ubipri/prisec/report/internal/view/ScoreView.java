package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Chart;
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

/** The score table, and radar plots of its winners. */
final class ScoreView {
  private static final String TITLE = "Score";
  private static final int WINNERS = 3;
  private static final int MIN_AXES = 3;
  private static final int MAX_AXES = 7;

  private ScoreView() {}

  static View of(Study study, List<Comparison> comparisons, int messageBytes) {
    Scores scores = Scores.of(study, messageBytes);
    if (scores.scores().isEmpty()) {
      return View.lacking(TITLE, "Too few ciphers have figures for speed, energy or ROM.");
    }
    List<Series> plotted =
        Stream.concat(
                scores.scores().stream().limit(WINNERS).map(Scores.Score::series),
                study.reference().stream())
            .distinct()
            .toList();
    List<Comparison> axes = axes(study, comparisons, plotted);
    List<String> cautions = cautions(study, scores);
    List<Panel> panels = new ArrayList<>();
    if (axes.size() >= MIN_AXES) {
      panels.add(radars(study, scores, plotted, axes));
    } else {
      cautions.add("There are no radar plots: the winners share fewer than three figures.");
    }
    panels.add(Panel.of("Rank sums", table(study, scores)));
    String method =
        "Each cipher is ranked by speed, energy and ROM, and the lowest sum wins, after El-hajj et"
            + " al., Future Internet 15(2):54, 2023. The score says nothing about security.";
    return new View(TITLE, method, cautions, panels);
  }

  private static Table table(Study study, Scores scores) {
    boolean standings = study.series().stream().anyMatch(it -> !it.trait(Trait.STANDING).isEmpty());
    List<String> headings = new ArrayList<>(List.of("Cipher", "Place", "Sum"));
    scores.criteria().forEach(it -> headings.add("Rank: " + it.title()));
    if (standings) {
      headings.add(Trait.STANDING.title());
    }
    List<Table.Row> rows = new ArrayList<>();
    for (Scores.Score score : scores.scores()) {
      Series series = score.series();
      int place = scores.place(score);
      List<Cell> cells = new ArrayList<>();
      cells.add(
          Cell.of(series, score.sum().as("place", Unit.COUNT, place))
              .styled(place == 1 ? "best" : ""));
      cells.add(Cell.of(series, score.sum()));
      score.ranks().forEach(rank -> cells.add(Cell.of(series, rank)));
      if (standings) {
        cells.add(Cell.words(series.trait(Trait.STANDING)));
      }
      rows.add(new Table.Row(series.label(), cells));
    }
    return new Table(headings, rows);
  }

  private static List<String> cautions(Study study, Scores scores) {
    List<Measure> counted = scores.criteria().stream().map(Comparison::measure).toList();
    List<String> missing = new ArrayList<>();
    if (counted.stream().noneMatch(Measure::isSpeed)) {
      missing.add("speed");
    }
    if (counted.stream().noneMatch(it -> it.metric().equals(Measure.ENERGY))) {
      missing.add("energy");
    }
    if (counted.stream().noneMatch(it -> it.metric().equals(Measure.ROM))) {
      missing.add("ROM");
    }
    List<String> cautions = new ArrayList<>();
    if (!missing.isEmpty()) {
      cautions.add(
          "Not counted, since too few ciphers have a figure: " + String.join(", ", missing) + ".");
    }
    List<String> unscored = new ArrayList<>(study.series().stream().map(Series::label).toList());
    unscored.removeAll(scores.scores().stream().map(it -> it.series().label()).toList());
    if (!unscored.isEmpty()) {
      cautions.add("Not scored, for lack of a figure: " + String.join(", ", unscored) + ".");
    }
    if (scores.criteria().stream()
        .anyMatch(
            it ->
                it.measure().metric().equals(Measure.ENERGY)
                    && it.best().given().evidence().isEstimate())) {
      cautions.add("Energy is estimated. Where that is power times time, speed counts twice.");
    }
    return cautions;
  }

  /** One axis for each metric, and for speed also at the shortest and the longest message. */
  private static List<Comparison> axes(
      Study study, List<Comparison> comparisons, List<Series> plotted) {
    Map<String, Comparison> axes = new LinkedHashMap<>();
    Set<String> metrics = new HashSet<>();
    comparisons.stream()
        .filter(it -> metrics.add(it.measure().metric()))
        .forEach(it -> axes.put(it.title(), it));
    Optional<Measure> swept = study.speed().filter(study::sweeps);
    if (swept.isPresent()) {
      List<Integer> sizes = study.sizes(swept.get());
      for (int size : List.of(sizes.get(0), sizes.get(sizes.size() - 1))) {
        Comparison end = Comparison.of(study, swept.get(), size);
        axes.putIfAbsent(end.title(), end);
      }
    }
    return axes.values().stream()
        .filter(axis -> plotted.stream().allMatch(it -> axis.find(it).isPresent()))
        .limit(MAX_AXES)
        .toList();
  }

  private static Panel radars(
      Study study, Scores scores, List<Series> plotted, List<Comparison> axes) {
    List<String> titles = axes.stream().map(Comparison::title).toList();
    List<String> spokes =
        axes.stream()
            .map(
                axis ->
                    (plotted.stream().anyMatch(it -> merit(it, axis).evidence().isEstimate())
                            ? "≈ "
                            : "")
                        + axis.title())
            .toList();
    List<Chart> charts = new ArrayList<>();
    for (Scores.Score score : scores.scores().stream().limit(WINNERS).toList()) {
      List<Chart.Trace> shapes =
          Stream.concat(Stream.of(score.series()), study.reference().stream())
              .distinct()
              .map(series -> shape(study, series, axes))
              .toList();
      String title = "Place " + scores.place(score) + ": " + score.series().label();
      charts.add(new Chart("radar", title, spokes, shapes, List.of()));
    }
    List<Table.Row> rows = new ArrayList<>();
    for (Series series : plotted) {
      Stream<Cell> cells =
          axes.stream()
              .map(
                  axis ->
                      new Fact(
                          series.cipher(),
                          "in " + axis.best().compared().measure().unit().symbol(),
                          merit(series, axis)))
              .map(Cell::of);
      rows.add(new Table.Row(series.label(), cells.toList()));
    }
    Table table = new Table(Stream.concat(Stream.of("Cipher"), titles.stream()).toList(), rows);
    return new Panel(
        "The winners: the rim is the best figure, and half way is twice its cost",
        charts,
        table,
        true);
  }

  private static Chart.Trace shape(Study study, Series series, List<Comparison> axes) {
    List<Figure> merits = axes.stream().map(axis -> merit(series, axis)).toList();
    return new Chart.Trace(
        series.label(),
        merits.stream()
            .map(it -> new Chart.Point(it.bytes(), it.value(), Cell.marked(it)))
            .toList(),
        merits.stream().allMatch(it -> it.evidence().isEstimate()),
        study.isReference(series),
        true);
  }

  /** 100% for the best of the study, and less in proportion for the others. */
  private static Figure merit(Series series, Comparison axis) {
    Figure own = axis.find(series).orElseThrow().compared();
    Figure best = axis.best().compared();
    double larger = Math.max(own.value(), best.value());
    double share = larger == 0 ? 1 : Math.min(own.value(), best.value()) / larger;
    return own.restingOn(best)
        .withoutSpread()
        .as(own.measure().metric() + "-merit", Unit.PERCENT, 100 * share);
  }
}
