package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Fact;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Measure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Unit;

/**
 * One figure of a measure from each series that has it, best first. They are for one message size
 * if the series share any. Block ciphers do not, and are compared per byte.
 */
record Comparison(
    Measure measure, boolean perByte, List<Entry> entries, Optional<Entry> reference) {

  /**
   * @param given the figure as the study has it
   * @param compared the same, or per byte
   */
  record Entry(Series series, Figure given, Figure compared) {}

  /** Compares at the size nearest to the one asked for. */
  static Comparison of(Study study, Measure measure, int bytes) {
    List<Series> having = contenders(study, measure, bytes);
    Optional<Integer> shared = nearest(sharedSizes(having, measure).stream(), bytes);
    boolean perByte = shared.isEmpty() && measure.growsWithSize();
    List<Entry> entries = new ArrayList<>();
    for (Series series : having) {
      Figure given =
          shared
              .or(() -> nearest(series.figures(measure).map(Figure::bytes), bytes))
              .flatMap(size -> series.at(measure, size))
              .orElseThrow();
      entries.add(new Entry(series, given, perByte ? given.perByte() : given));
    }
    entries.sort(Comparator.comparing(Entry::compared, measure.bestFirst()));
    Optional<Entry> reference =
        entries.stream().filter(it -> study.isReference(it.series())).findAny();
    return new Comparison(measure, perByte, entries, reference);
  }

  String title() {
    if (perByte) {
      return measure.title() + " per byte";
    }
    int bytes = best().given().bytes();
    return measure.title() + (bytes > 0 && !sizesDiffer() ? " at " + Unit.size(bytes) : "");
  }

  boolean sizesDiffer() {
    return entries.stream().map(it -> it.given().bytes()).distinct().count() > 1;
  }

  Entry best() {
    return entries.get(0);
  }

  Optional<Entry> find(Series series) {
    return entries.stream().filter(it -> it.series().equals(series)).findAny();
  }

  Cell percentage(Series series) {
    return find(series)
        .flatMap(
            own ->
                reference.map(
                    hundred ->
                        percentage(series, own.compared(), hundred.series(), hundred.compared())))
        .orElse(Cell.MISSING);
  }

  /** A figure as a percentage of the reference's, tinted by how much better or worse it is. */
  static Cell percentage(Series series, Figure figure, Series reference, Figure hundred) {
    if (hundred.value() == 0) {
      return Cell.MISSING;
    }
    double ratio = figure.value() / hundred.value();
    Figure percent =
        figure
            .restingOn(hundred)
            .withoutSpread()
            .as(figure.measure().metric() + "-relative", Unit.PERCENT, 100 * ratio);
    String condition = "of " + reference.label() + " in " + figure.measure().unit().symbol();
    return Cell.of(new Fact(series.cipher(), condition, percent))
        .styled(tint(figure.measure().unit().moreIsBetter() ? 1 / ratio : ratio));
  }

  private static String tint(double cost) {
    if (cost < 1 / 1.1) {
      return cost < 0.5 ? "far-better" : "better";
    }
    if (cost > 1.1) {
      return cost > 2 ? "far-worse" : "worse";
    }
    return "level";
  }

  /** A profile gives a cost at any size, so a cipher without one cannot take such a message. */
  private static List<Series> contenders(Study study, Measure measure, int bytes) {
    List<Series> atSize =
        study.series().stream().filter(it -> it.at(measure, bytes).isPresent()).toList();
    return study.profile().isPresent() && !atSize.isEmpty()
        ? atSize
        : study.series().stream().filter(it -> it.figures(measure).findAny().isPresent()).toList();
  }

  private static List<Integer> sharedSizes(List<Series> series, Measure measure) {
    return series.stream()
        .limit(1)
        .flatMap(it -> it.figures(measure))
        .map(Figure::bytes)
        .distinct()
        .filter(size -> series.stream().allMatch(it -> it.at(measure, size).isPresent()))
        .toList();
  }

  /** Nearest by ratio, since sizes rise geometrically. */
  private static Optional<Integer> nearest(Stream<Integer> sizes, int bytes) {
    return sizes.min(Comparator.comparingDouble(size -> Math.abs(Math.log((double) size / bytes))));
  }
}
