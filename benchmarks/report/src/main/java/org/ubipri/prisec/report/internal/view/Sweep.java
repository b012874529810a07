package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Chart;
import org.ubipri.prisec.report.internal.layout.Panel;
import org.ubipri.prisec.report.internal.layout.Table;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Measure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Unit;

/** A measure against message size, as a table and as lines. */
final class Sweep {
  /** More lines than this cannot be told apart. The reader can switch the others on. */
  private static final int LINES_AT_FIRST = 8;

  private final Study study;
  private final Measure measure;
  private final UnaryOperator<Figure> shownAs;
  private final List<Integer> sizes;
  private final Map<Integer, Series> leaders = new HashMap<>();

  Sweep(Study study, Measure measure, UnaryOperator<Figure> shownAs) {
    this.study = study;
    this.measure = measure;
    this.shownAs = shownAs;
    this.sizes = study.sizes(measure);
  }

  Panel panel(String title, List<Crossovers.Crossover> crossovers) {
    List<Figure> all = drawn().stream().flatMap(this::line).map(shownAs).toList();
    double median = all.stream().mapToDouble(Figure::value).sorted().toArray()[all.size() / 2];
    Unit.Scale scale = all.get(0).measure().unit().scaleFor(median);
    // Only a profile's ciphers have several backends; a label tells other series apart.
    String usual = study.profile().isPresent() ? commonestBackend(all) : "";
    Predicate<Figure> unusual = it -> !usual.isEmpty() && !it.implementation().name().equals(usual);
    Table table =
        table(
            (series, figure) ->
                Cell.of(series, shownAs.apply(figure))
                    .in(scale)
                    .withDetail(unusual.test(figure) ? figure.implementation().name() : "")
                    .styled(leaderAt(figure.bytes()).equals(series) ? "best" : ""));
    String heading = title + " by message size, in " + scale.symbol();
    String backend = all.stream().anyMatch(unusual) ? "; on " + usual + " unless named" : "";
    return Panel.of(heading + backend, table, chart(heading, scale, crossovers));
  }

  private static String commonestBackend(List<Figure> figures) {
    List<String> names = figures.stream().map(it -> it.implementation().name()).toList();
    return Collections.max(
        new TreeSet<>(names), Comparator.comparingInt(it -> Collections.frequency(names, it)));
  }

  /** A row for each series and a column for each size. */
  Table table(BiFunction<Series, Figure, Cell> cell) {
    List<Table.Row> rows = new ArrayList<>();
    for (Series series : drawn()) {
      Stream<Optional<Figure>> figures = sizes.stream().map(size -> at(series, size));
      List<Cell> cells =
          figures
              .map(it -> it.map(figure -> cell.apply(series, figure)).orElse(Cell.MISSING))
              .toList();
      rows.add(new Table.Row(series.label(), cells));
    }
    return new Table(
        Stream.concat(Stream.of("Cipher"), sizes.stream().map(Unit::size)).toList(), rows);
  }

  private Chart chart(String title, Unit.Scale scale, List<Crossovers.Crossover> crossovers) {
    Set<Series> shown = shownAtFirst(crossovers);
    List<Chart.Trace> traces = new ArrayList<>();
    for (Series series : drawn()) {
      traces.add(
          new Chart.Trace(
              series.label(),
              line(series).map(it -> point(it, scale, Cell.marked(shownAs.apply(it)))).toList(),
              line(series).anyMatch(it -> it.evidence().isEstimate()),
              study.isReference(series),
              shown.contains(series)));
    }
    List<Chart.Point> marks =
        crossovers.stream()
            .map(
                it ->
                    point(
                        it.figure(),
                        scale,
                        it.winner().label() + " overtakes " + it.loser().label()))
            .toList();
    return new Chart("lines", title, List.of(scale.symbol()), traces, marks);
  }

  Optional<Figure> at(Series series, int bytes) {
    return series.at(measure, bytes).filter(it -> !it.isExtrapolated());
  }

  private Chart.Point point(Figure figure, Unit.Scale scale, String text) {
    return new Chart.Point(figure.bytes(), shownAs.apply(figure).value() / scale.factor(), text);
  }

  private Stream<Figure> line(Series series) {
    return sizes.stream().flatMap(size -> at(series, size).stream());
  }

  private List<Series> drawn() {
    return study.series().stream().filter(it -> line(it).findAny().isPresent()).toList();
  }

  private Series leaderAt(int bytes) {
    return leaders.computeIfAbsent(bytes, this::cheapestAt);
  }

  private Series cheapestAt(int bytes) {
    return study.series().stream()
        .filter(it -> at(it, bytes).isPresent())
        .min(Comparator.comparing(it -> at(it, bytes).orElseThrow(), measure.bestFirst()))
        .orElseThrow();
  }

  /** The reference and the leaders, then one of each family, then whatever fits. */
  private Set<Series> shownAtFirst(List<Crossovers.Crossover> crossovers) {
    Set<Series> shown = new LinkedHashSet<>();
    study.reference().filter(drawn()::contains).ifPresent(shown::add);
    sizes.forEach(size -> shown.add(leaderAt(size)));
    crossovers.forEach(it -> shown.addAll(List.of(it.winner(), it.loser())));
    Set<String> families = new HashSet<>(shown.stream().map(Sweep::family).toList());
    drawn().stream().filter(it -> families.add(family(it))).forEach(shown::add);
    shown.addAll(drawn());
    return shown.stream().limit(LINES_AT_FIRST).collect(Collectors.toSet());
  }

  private static String family(Series series) {
    return series.cipher().replaceFirst("[- /].*", "");
  }
}
