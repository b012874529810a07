package org.ubipri.prisec.report;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.report.internal.layout.Section;
import org.ubipri.prisec.report.internal.output.FactsCsv;
import org.ubipri.prisec.report.internal.output.HtmlPage;
import org.ubipri.prisec.report.internal.output.ReportFiles;
import org.ubipri.prisec.report.internal.study.Profiles;
import org.ubipri.prisec.report.internal.study.Results;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.view.Sections;
import org.ubipri.prisec.report.internal.view.Settings;
import org.ubipri.prisec.selection.Offer;

/**
 * Charts and tables of what ciphers cost, as one page that needs nothing but a browser, and as CSV.
 *
 * <p>Immutable. On one machine, the same inputs give the same bytes.
 */
public final class Report {
  private final List<Section> sections = new ArrayList<>();
  private final String csv;

  private Report(List<Study> studies, Settings settings) {
    if (studies.size() > 1) {
      sections.add(Sections.overview(studies, settings));
    }
    FactsCsv facts = new FactsCsv();
    for (int i = 0; i < studies.size(); i++) {
      Section section = Sections.of("study-" + (i + 1), studies.get(i), settings);
      sections.add(section);
      facts.add(studies.get(i), section);
    }
    this.csv = facts.toString();
  }

  public static Builder builder() {
    return new Builder();
  }

  public String html() {
    return HtmlPage.render(sections);
  }

  /** Every number of the page, one to a row. */
  public String csv() {
    return csv;
  }

  /**
   * Writes the page, and the CSV beside it under the same name.
   *
   * @return the CSV's path
   * @throws InvalidInputException if the name does not end in {@code .html}, or if the CSV would
   *     replace a file that is not a report's
   * @throws UnavailableException if the files cannot be written
   */
  public Path write(Path page) {
    ReportFiles files = ReportFiles.named(page);
    files.write(html(), csv);
    return files.csv();
  }

  /**
   * Needs a profile or a results file. A setting out of range is an {@link InvalidInputException}.
   * Not safe for concurrent use.
   */
  public static final class Builder {
    private static final double SMALLEST = 1e-9;
    private static final double LARGEST = 1e12;

    private final List<Profile> profiles = new ArrayList<>();
    private final List<Path> results = new ArrayList<>();
    private Policy policy = Policy.named("default");
    private int messageBytes = Offer.any().messageBytes();
    private double messagesPerHour = 3600;
    private double batteryMah = 2000;
    private double volts = 3.7;
    private double idleMilliamps;
    private double watts;

    private Builder() {}

    /** Adds a profile. Two may have the same id, as they do before and after a change. */
    public Builder profile(Profile profile) {
      profiles.add(Objects.requireNonNull(profile, "profile"));
      return this;
    }

    /** Adds a CSV file of results, which {@link #build} reads. */
    public Builder results(Path file) {
      results.add(Objects.requireNonNull(file, "file"));
      return this;
    }

    /** Replaces the policy {@code default} in the decisions. */
    public Builder policy(Policy value) {
      policy = Objects.requireNonNull(value, "policy");
      return this;
    }

    /** The size at which ciphers are compared; 128 by default. */
    public Builder messageBytes(int value) {
      messageBytes = Offer.any().withMessageBytes(value).messageBytes();
      return this;
    }

    /** The rate for battery life; one message a second by default. */
    public Builder messagesPerHour(double value) {
      messagesPerHour = positive("The number of messages an hour", value);
      return this;
    }

    /** The battery's capacity; 2,000 mAh by default. */
    public Builder batteryMah(double value) {
      batteryMah = positive("The battery's capacity", value);
      return this;
    }

    /** The battery's voltage, which turns joules into charge; 3.7 V by default. */
    public Builder volts(double value) {
      volts = positive("The voltage", value);
      return this;
    }

    /** The mean current of everything but the cipher; none by default. */
    public Builder idleMilliamps(double value) {
      idleMilliamps = value == 0 ? 0 : positive("An idle current other than 0", value);
      return this;
    }

    /** Estimates energy as this power times the time, wherever there are no energy figures. */
    public Builder watts(double value) {
      watts = positive("The power", value);
      return this;
    }

    /**
     * Reads the results and computes the views.
     *
     * @throws InvalidInputException with the file, the line and the cause
     */
    public Report build() {
      List<Study> studies = new ArrayList<>(Profiles.studies(profiles, messageBytes));
      studies.addAll(Results.read(results));
      if (studies.isEmpty()) {
        throw new InvalidInputException("A report needs a profile or a results file.");
      }
      if (watts > 0) {
        studies.replaceAll(study -> study.withEnergyAt(watts));
      }
      return new Report(
          studies,
          new Settings(policy, messageBytes, messagesPerHour, batteryMah, volts, idleMilliamps));
    }

    private static double positive(String name, double value) {
      if (!(value >= SMALLEST && value <= LARGEST)) {
        throw new InvalidInputException(name + " must be from 1e-9 to 1e12, not " + value + ".");
      }
      return value;
    }
  }
}
