package org.ubipri.prisec.report.internal.study;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.text.Text;

/** Gathers the rows of results files into studies. Rows of one study may be in several files. */
public final class Results {
  private record Place(String suite, String platform) {}

  private record Contender(String cipher, Implementation implementation) {}

  private record Slot(Measure measure, int bytes) {}

  private static final int MAX_CONTENDERS = 1000;
  private static final int MAX_METRICS = 100;

  private final Map<Place, StudyDraft> studies = new LinkedHashMap<>();
  private final Map<String, String> spellings = new HashMap<>();

  private Results() {}

  public static List<Study> read(List<Path> files) {
    Results results = new Results();
    files.forEach(file -> ResultRow.read(file).forEach(results::add));
    return results.studies.entrySet().stream().map(it -> it.getValue().study(it.getKey())).toList();
  }

  private void add(ResultRow row) {
    Place place = new Place(name(row, "suite"), name(row, "platform"));
    Implementation implementation =
        new Implementation(name(row, "language"), row.text("implementation"));
    studies
        .computeIfAbsent(place, unused -> new StudyDraft())
        .add(new Contender(name(row, "cipher"), implementation), row);
  }

  /** A name in another letter case is the same name, spelled as it first was. */
  private String name(ResultRow row, String column) {
    String text = row.required(column);
    return spellings.computeIfAbsent(column + ":" + text.toLowerCase(Locale.ROOT), unused -> text);
  }

  private static final class StudyDraft {
    private final Map<Contender, SeriesDraft> contenders = new LinkedHashMap<>();
    private final Set<Measure> measures = new HashSet<>();
    private @Nullable Contender reference;

    void add(Contender contender, ResultRow row) {
      if (row.isReference()) {
        if (reference != null && !reference.equals(contender)) {
          throw row.row()
              .error(
                  "a suite has one reference on a platform, and here that is %s, %s."
                      .formatted(
                          Text.quote(reference.cipher()),
                          Text.brief(reference.implementation().toString())));
        }
        reference = contender;
      }
      Figure figure = row.figure(contender.implementation());
      contenders
          .computeIfAbsent(contender, unused -> new SeriesDraft())
          .add(contender, figure, row);
      measures.add(figure.measure());
      if (contenders.size() > MAX_CONTENDERS || measures.size() > MAX_METRICS) {
        throw row.row()
            .error(
                "a suite has at most %s implementations and %s metrics on one platform."
                    .formatted(MAX_CONTENDERS, MAX_METRICS));
      }
    }

    Study study(Place place) {
      List<Series> series = new ArrayList<>();
      contenders.forEach(
          (key, draft) ->
              series.add(new Series(key.cipher(), label(key), draft.traits, draft.figures)));
      String hundred = reference != null ? label(reference) : Study.firstAes(series);
      return new Study(place.suite(), place.platform(), "", series, hundred, Optional.empty())
          .withRoundTrips();
    }

    /** Names the language wherever there are two, so that no ranking mixes them unsaid. */
    private String label(Contender contender) {
      Implementation own = contender.implementation();
      List<String> details = new ArrayList<>();
      if (contenders.keySet().stream()
          .anyMatch(it -> !it.implementation().language().equals(own.language()))) {
        details.add(own.language());
      }
      if (!own.name().isEmpty()
          && contenders.keySet().stream()
              .anyMatch(it -> it.cipher().equals(contender.cipher()) && !it.equals(contender))) {
        details.add(own.name());
      }
      return contender.cipher()
          + (details.isEmpty() ? "" : " (" + String.join(", ", details) + ")");
    }
  }

  private static final class SeriesDraft {
    private final Map<Trait, String> traits = new EnumMap<>(Trait.class);
    private final List<Figure> figures = new ArrayList<>();
    private final Set<Slot> filled = new HashSet<>();

    void add(Contender contender, Figure figure, ResultRow row) {
      if (!filled.add(new Slot(figure.measure(), figure.bytes()))) {
        throw row.row()
            .error(
                "%s already has a figure for %s%s. Give each once, or set implementation."
                    .formatted(
                        Text.quote(contender.cipher()),
                        Text.quote(figure.measure().metric()),
                        figure.bytes() > 0 ? " at " + Unit.size(figure.bytes()) : ""));
      }
      figures.add(figure);
      for (Trait trait : Trait.values()) {
        String text = row.text(trait.column());
        String earlier = text.isEmpty() ? null : traits.putIfAbsent(trait, text);
        if (earlier != null && !earlier.equalsIgnoreCase(text)) {
          throw row.row()
              .error(
                  "%s is %s, but an earlier row of this cipher says %s."
                      .formatted(trait.column(), Text.quote(text), Text.quote(earlier)));
        }
      }
    }
  }
}
