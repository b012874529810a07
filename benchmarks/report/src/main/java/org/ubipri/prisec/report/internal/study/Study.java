package org.ubipri.prisec.report.internal.study;

import static java.util.Comparator.comparingLong;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.ubipri.prisec.profile.Profile;

/**
 * Series that can be compared: those of a profile, or of one suite on one platform.
 *
 * @param referenceLabel the label of the series that counts as 100%; empty if there is none
 */
public record Study(
    String suite,
    String platform,
    String description,
    List<Series> series,
    String referenceLabel,
    Optional<Profile> profile) {

  /** Unless another is chosen, AES is the reference. */
  static String firstAes(List<Series> series) {
    return series.stream().filter(Study::isAes).map(Series::label).findFirst().orElse("");
  }

  public String title() {
    return profile.isPresent() ? platform : suite + " on " + platform;
  }

  public Optional<Series> reference() {
    return series.stream().filter(this::isReference).findFirst();
  }

  public boolean isReference(Series candidate) {
    return candidate.label().equals(referenceLabel);
  }

  public boolean referenceIsAes() {
    return reference().filter(Study::isAes).isPresent();
  }

  public Stream<Figure> figures() {
    return series.stream().flatMap(it -> it.figures().stream());
  }

  public List<Measure> measures() {
    return figures().map(Figure::measure).distinct().sorted().toList();
  }

  public List<String> languages() {
    return figures().map(it -> it.implementation().language()).distinct().sorted().toList();
  }

  /** The sizes with figures that are not extrapolated, in rising order. */
  public List<Integer> sizes(Measure measure) {
    return series.stream()
        .flatMap(it -> it.figures(measure))
        .filter(it -> !it.isExtrapolated() && it.bytes() > 0)
        .map(Figure::bytes)
        .distinct()
        .sorted()
        .toList();
  }

  /** Whether some series has this measure at several sizes. */
  public boolean sweeps(Measure measure) {
    return series.stream()
        .map(it -> it.figures(measure).filter(figure -> !figure.isExtrapolated()))
        .anyMatch(figures -> figures.map(Figure::bytes).distinct().count() > 1);
  }

  public Optional<Measure> speed() {
    return widest(Measure::isSpeed);
  }

  public Optional<Measure> measure(String metric) {
    return widest(measure -> measure.metric().equals(metric));
  }

  /** Those of speed, energy and ROM that there are, by which ciphers are scored. */
  public List<Measure> mainMeasures() {
    return Stream.of(speed(), measure(Measure.ENERGY), measure(Measure.ROM))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Of the measures that pass the test, the first of those that most series have. */
  public Optional<Measure> widest(Predicate<Measure> test) {
    return measures().stream()
        .filter(test)
        .min(comparingLong(measure -> series.stream().filter(it -> lacks(it, measure)).count()));
  }

  /** Where there are times but no energy at all, estimates it as power times time. */
  public Study withEnergyAt(double watts) {
    Optional<Measure> time = widest(Measure::isTime);
    if (time.isEmpty() || measure(Measure.ENERGY).isPresent()) {
      return this;
    }
    String method = "An assumed " + Unit.plain(watts) + " W, multiplied by the time.";
    return adding(
        each ->
            each.figures(time.get())
                .map(it -> it.as(Measure.ENERGY, Unit.NANOJOULES, watts * it.value()))
                .map(it -> it.estimatedBy(method)));
  }

  /** Adds encryption and decryption up, unless the source has round trips of its own. */
  Study withRoundTrips() {
    if (measure(Measure.ROUND_TRIP).isPresent()) {
      return this;
    }
    return adding(each -> each.figures().stream().flatMap(it -> roundTrip(each, it).stream()));
  }

  private static Optional<Figure> roundTrip(Series series, Figure there) {
    Unit unit = there.measure().unit();
    return series
        .at(new Measure(Measure.DECRYPT, unit), there.bytes())
        .filter(back -> there.measure().metric().equals(Measure.ENCRYPT))
        .map(
            back ->
                there.restingOn(back).as(Measure.ROUND_TRIP, unit, there.value() + back.value()));
  }

  private Study adding(Function<Series, Stream<Figure>> figures) {
    List<Series> fuller = series.stream().map(it -> it.with(figures.apply(it).toList())).toList();
    return new Study(suite, platform, description, fuller, referenceLabel, profile);
  }

  private static boolean isAes(Series series) {
    return series.cipher().toUpperCase(Locale.ROOT).startsWith("AES");
  }

  private static boolean lacks(Series series, Measure measure) {
    return series.figures(measure).findAny().isEmpty();
  }
}
