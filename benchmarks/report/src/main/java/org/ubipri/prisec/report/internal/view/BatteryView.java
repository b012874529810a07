package org.ubipri.prisec.report.internal.view;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.report.internal.layout.Cell;
import org.ubipri.prisec.report.internal.layout.Fact;
import org.ubipri.prisec.report.internal.layout.Panel;
import org.ubipri.prisec.report.internal.layout.Table;
import org.ubipri.prisec.report.internal.layout.View;
import org.ubipri.prisec.report.internal.study.Figure;
import org.ubipri.prisec.report.internal.study.Measure;
import org.ubipri.prisec.report.internal.study.Series;
import org.ubipri.prisec.report.internal.study.Study;
import org.ubipri.prisec.report.internal.study.Unit;

/**
 * How long a battery lasts at a message rate. It is always an estimate, whatever it starts from.
 */
record BatteryView(Study study, Settings settings) {
  private static final String TITLE = "Battery life";
  private static final String METHOD = "Battery life: capacity divided by the mean current.";
  private static final double NANOCOULOMBS_PER_MAH = 3.6e9;
  private static final double NANOS_PER_HOUR = 3.6e12;

  View view() {
    Optional<Measure> measure = study.measure(Measure.ENERGY);
    if (measure.isEmpty()) {
      return View.lacking(
          TITLE, "There are no energy figures. Give --watts to estimate them from times.");
    }
    Comparison energy = Comparison.of(study, measure.get(), settings.messageBytes());
    int bytes = energy.perByte() ? settings.messageBytes() : energy.best().given().bytes();
    Map<Series, Figure> lives = new LinkedHashMap<>();
    List<Table.Row> rows = new ArrayList<>();
    for (Comparison.Entry entry : energy.entries()) {
      Series series = entry.series();
      Figure each = entry.given().scaledTo(bytes);
      double milliamps = settings.messagesPerHour() * milliampHours(each);
      double days = settings.batteryMah() / (milliamps + settings.idleMilliamps()) / 24;
      Figure projected = each.withoutSpread().estimatedBy(METHOD);
      Figure drain = projected.as("drain-per-day", Unit.NANOAMPERE_HOURS, 24e6 * milliamps);
      Figure life = projected.as("battery-life", Unit.DAYS, days);
      lives.put(series, life);
      Cell lifeCell =
          cell(series, life).withDetail(keepsUp(series, bytes) ? "" : "too slow for this rate");
      rows.add(new Table.Row(series.label(), List.of(lifeCell, cell(series, drain))));
    }
    Table table = new Table(List.of("Cipher", TITLE, "The cipher's drain a day"), rows);
    Panel panel =
        Panel.of(
            "At " + rate() + ", " + Unit.size(bytes) + " each",
            table,
            Bars.of(TITLE, study, lives));
    List<String> cautions =
        settings.idleMilliamps() > 0
            ? List.of()
            : List.of(
                "Only the cipher draws current here, so these are upper bounds. Give"
                    + " --idle-milliamps for the radio, sleep and self-discharge.");
    return new View(
        TITLE,
        "Capacity divided by the mean current: " + assumptions() + ".",
        cautions,
        List.of(panel));
  }

  private Cell cell(Series series, Figure figure) {
    return Cell.of(new Fact(series.cipher(), rate() + ", " + assumptions(), figure));
  }

  private double milliampHours(Figure energy) {
    return energy.measure().unit().equals(Unit.NANOAMPERE_HOURS)
        ? energy.value() / 1e6
        : energy.value() / settings.volts() / NANOCOULOMBS_PER_MAH;
  }

  private boolean keepsUp(Series series, int bytes) {
    return study
        .widest(Measure::isTime)
        .flatMap(time -> Comparison.of(study, time, bytes).find(series))
        .map(
            it -> it.given().scaledTo(bytes).value() * settings.messagesPerHour() <= NANOS_PER_HOUR)
        .orElse(true);
  }

  private String rate() {
    double perHour = settings.messagesPerHour();
    return perHour >= 3600
        ? messages(perHour / 3600, "a second")
        : perHour >= 1 ? messages(perHour, "an hour") : messages(perHour * 24, "a day");
  }

  private static String messages(double count, String period) {
    return Unit.plain(count) + (count == 1 ? " message " : " messages ") + period;
  }

  private String assumptions() {
    return "%s mAh at %s V, and %s mA for everything else"
        .formatted(
            Unit.plain(settings.batteryMah()),
            Unit.plain(settings.volts()),
            Unit.plain(settings.idleMilliamps()));
  }
}
