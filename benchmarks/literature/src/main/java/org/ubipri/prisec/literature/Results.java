package org.ubipri.prisec.literature;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Suite;
import org.ubipri.prisec.literature.lab.Figure;
import org.ubipri.prisec.literature.lab.Lab;
import org.ubipri.prisec.literature.lab.Series;
import org.ubipri.prisec.literature.lab.Settings;
import org.ubipri.prisec.literature.study.Headline;
import org.ubipri.prisec.literature.study.Study;
import org.ubipri.prisec.profile.Origin;

/**
 * What a suite found.
 *
 * @param notes what a reader needs to interpret the figures
 * @param warnings what was left out, or is in doubt
 */
public record Results(Suite suite, List<Series> series, List<String> notes, List<String> warnings) {
  private static final double NOISY_SPREAD = 0.1;

  /** Builds, checks and times the catalogue's ciphers, all of which must belong to the suite. */
  public static Results measure(Suite suite, Catalogue ciphers, Settings settings)
      throws InterruptedException {
    try (Lab lab = new Lab(ciphers.entries(), settings)) {
      List<Series> series = Study.of(suite).run(lab);
      List<String> warnings = new ArrayList<>(lab.warnings());
      if (series.stream().allMatch(it -> it.entry().isEmpty())) {
        throw new UnavailableException(
            "Nothing was measured. "
                + (warnings.isEmpty()
                    ? "The ATmega328P runs only C."
                    : String.join(" ", warnings)));
      }
      noise(series).ifPresent(warnings::add);
      return new Results(suite, series, lab.notes(), warnings);
    }
  }

  private static Optional<String> noise(List<Series> series) {
    double[] spreads =
        series.stream()
            .flatMap(it -> it.figures().stream())
            .filter(it -> it.origin() == Origin.MEASURED && it.unit().equals("ns"))
            .mapToDouble(Figure::spread)
            .sorted()
            .toArray();
    double typical = spreads.length == 0 ? 0 : spreads[spreads.length / 2];
    return Optional.of(
            String.format(
                Locale.ROOT,
                "This machine was noisy: samples typically spread by %.0f%%. Stop other work and run again.",
                100 * typical))
        .filter(unused -> typical > NOISY_SPREAD);
  }

  /** Without the figures that the study itself published. */
  public List<Series> own() {
    return series.stream().filter(it -> it.entry().isPresent()).toList();
  }

  public List<Headline> headlines() {
    return Study.of(suite).headlines();
  }

  /** The results file that {@code prisec report} reads. */
  public String toCsv() {
    return ResultsCsv.of(suite, series);
  }
}
