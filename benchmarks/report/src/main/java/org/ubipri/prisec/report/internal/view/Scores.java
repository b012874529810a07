package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Unit;

/**
 * The rank sums of El-hajj et al.: each series is ranked by speed, energy and ROM, and the lowest
 * sum wins. Equal figures share a rank.
 *
 * @param scores best first; only for the series that have a figure for every criterion
 */
record Scores(List<Comparison> criteria, List<Score> scores) {

  record Score(Series series, List<Figure> ranks, Figure sum) {}

  static Scores of(Study study, int messageBytes) {
    // A measure that most series lack would put most of them out of the running.
    List<Comparison> criteria =
        study.mainMeasures().stream()
            .map(measure -> Comparison.of(study, measure, messageBytes))
            .filter(it -> 2 * it.entries().size() > study.series().size())
            .toList();
    List<Series> field =
        study.series().stream()
            .filter(
                it ->
                    !criteria.isEmpty()
                        && criteria.stream().allMatch(by -> by.find(it).isPresent()))
            .toList();
    List<Score> scores = new ArrayList<>();
    for (Series series : field) {
      List<Figure> ranks = criteria.stream().map(by -> rank(series, field, by)).toList();
      double sum = ranks.stream().mapToDouble(Figure::value).sum();
      Figure all = ranks.stream().reduce(Figure::restingOn).orElseThrow();
      scores.add(new Score(series, ranks, all.as("score", Unit.COUNT, sum)));
    }
    scores.sort(Comparator.comparingDouble(it -> it.sum().value()));
    return new Scores(criteria, scores);
  }

  int place(Score score) {
    return 1 + (int) scores.stream().filter(it -> it.sum().value() < score.sum().value()).count();
  }

  /** A rank depends on every rival's figure, and so is no surer than the least sure of them. */
  private static Figure rank(Series series, List<Series> field, Comparison by) {
    Figure own = by.find(series).orElseThrow().compared();
    List<Figure> rivals = field.stream().map(it -> by.find(it).orElseThrow().compared()).toList();
    // Unit conversions leave noise in the last digits, which must not break a tie.
    long better = rivals.stream().filter(it -> it.value() < own.value() * (1 - 1e-12)).count();
    return rivals.stream()
        .reduce(own, Figure::restingOn)
        .withoutSpread()
        .as(by.measure().metric() + "-rank", Unit.COUNT, 1.0 + better);
  }
}
