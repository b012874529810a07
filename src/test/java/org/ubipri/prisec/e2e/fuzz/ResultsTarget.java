package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Optional;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.report.Report;

/** A table of results gives a report in which every number is one, or a refusal. */
final class ResultsTarget implements Target {
  private final Path file = Inputs.scratch().resolve("results.csv");

  ResultsTarget() throws IOException {}

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    Optional<Report> report = parsed(() -> Report.builder().results(file).build());
    report.ifPresent(ResultsTarget::requireShown);
    return report.isPresent();
  }

  /** The CSV has every number of the page, and leaves out one that is not finite. */
  static void requireShown(Report report) {
    byte[] csv = report.csv().getBytes(StandardCharsets.UTF_8);
    Sheet.parse(csv, "report", Column.required("value"))
        .forEach(row -> require(!row.text("value").isEmpty(), "no number in " + row.cells()));
  }
}
