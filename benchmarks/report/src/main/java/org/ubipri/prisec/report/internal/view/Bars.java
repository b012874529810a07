package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Chart;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Unit;

/** A ranking as a bar chart. */
final class Bars {
  private Bars() {}

  /** One bar for each series, in the map's order. */
  static Chart of(String title, Study study, Map<Series, Figure> figures) {
    Figure middle = List.copyOf(figures.values()).get(figures.size() / 2);
    Unit.Scale scale = middle.measure().unit().scaleFor(middle.value());
    List<Chart.Trace> traces = new ArrayList<>();
    figures.forEach(
        (series, figure) ->
            traces.add(
                new Chart.Trace(
                    series.label(),
                    List.of(
                        new Chart.Point(
                            figure.bytes(), figure.value() / scale.factor(), Cell.marked(figure))),
                    figure.evidence().isEstimate(),
                    study.isReference(series),
                    true)));
    return new Chart("bars", title + ", best first", List.of(scale.symbol()), traces, List.of());
  }
}
