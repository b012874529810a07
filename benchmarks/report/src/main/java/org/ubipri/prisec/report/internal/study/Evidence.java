package org.ubipri.prisec.report.internal.study;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ubipri.prisec.profile.Origin;

/** What a figure rests on. Whatever is computed from figures inherits the evidence of them all. */
public record Evidence(List<Origin> origins, List<String> sources, Fit fit) {

  /** How the figure's message size relates to the sizes that its source has. Weakest last. */
  public enum Fit {
    EXACT,
    INTERPOLATED,
    EXTRAPOLATED
  }

  public static Evidence of(Origin origin, String source, Fit fit) {
    return new Evidence(List.of(origin), source.isEmpty() ? List.of() : List.of(source), fit);
  }

  public Evidence and(Evidence other) {
    return new Evidence(
        Stream.concat(origins.stream(), other.origins.stream()).distinct().sorted().toList(),
        Stream.concat(sources.stream(), other.sources.stream()).distinct().toList(),
        Collections.max(List.of(fit, other.fit)));
  }

  /** The evidence of an estimate that this method makes from the figure. */
  public Evidence estimatedBy(String method) {
    return and(of(Origin.ESTIMATED, method, Fit.EXACT));
  }

  public boolean isEstimate() {
    return origins.contains(Origin.ESTIMATED);
  }

  /** One estimated input makes the whole an estimate. */
  public String label() {
    return isEstimate()
        ? Origin.ESTIMATED.toString()
        : origins.stream().map(Origin::toString).collect(joining(" and "));
  }

  static Optional<Origin> originNamed(String text) {
    return Stream.of(Origin.values())
        .filter(origin -> origin.toString().equalsIgnoreCase(text.strip()))
        .findFirst();
  }
}
