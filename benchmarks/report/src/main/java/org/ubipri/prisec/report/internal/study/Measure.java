package org.ubipri.prisec.report.internal.study;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A metric in one unit. Only figures of the same measure can be compared. */
public record Measure(String metric, Unit unit) implements Comparable<Measure> {
  public static final String ROUND_TRIP = "round-trip";
  public static final String ENCRYPT = "encrypt";
  public static final String DECRYPT = "decrypt";
  public static final String ENERGY = "energy";
  public static final String KEY_SETUP = "key-setup";
  public static final String SET_IV = "set-iv";
  public static final String ROM = "rom";
  public static final String RAM = "ram";

  /** The metrics that reports understand, in the order that they are shown. */
  static final List<String> KNOWN =
      List.of(ROUND_TRIP, ENCRYPT, DECRYPT, ENERGY, KEY_SETUP, SET_IV, ROM, RAM);

  private static final Comparator<Measure> ORDER =
      Comparator.comparingInt(Measure::place)
          .thenComparing(Measure::metric)
          .thenComparing(it -> it.unit().equals(Unit.CYCLES))
          .thenComparing(it -> it.unit().symbol());

  public boolean isSpeed() {
    return List.of(ROUND_TRIP, ENCRYPT, DECRYPT).contains(metric);
  }

  /** A speed in nanoseconds, as opposed to cycles. */
  public boolean isTime() {
    return isSpeed() && unit.equals(Unit.NANOSECONDS);
  }

  /** Whether the figure grows with the message, so that it makes sense per byte. */
  public boolean growsWithSize() {
    return isSpeed() || metric.equals(ENERGY);
  }

  public String title() {
    String kind = unit.equals(Unit.CYCLES) ? " cycles" : " time";
    return switch (metric) {
      case ROUND_TRIP -> "Round-trip" + kind;
      case ENCRYPT -> "Encryption" + kind;
      case DECRYPT -> "Decryption" + kind;
      case KEY_SETUP -> "Key set-up" + kind;
      case SET_IV -> "IV set-up" + kind;
      case ENERGY -> unit.equals(Unit.NANOAMPERE_HOURS) ? "Battery drain" : "Energy";
      case ROM -> "ROM";
      case RAM -> "RAM";
      default ->
          "%s%s (%s)"
              .formatted(
                  metric.substring(0, 1).toUpperCase(Locale.ROOT),
                  metric.substring(1),
                  unit.symbol());
    };
  }

  /** Orders amounts of this measure, best first. */
  public Comparator<Figure> bestFirst() {
    Comparator<Figure> rising = Comparator.comparingDouble(Figure::value);
    return unit.moreIsBetter() ? rising.reversed() : rising;
  }

  @Override
  public int compareTo(Measure other) {
    return ORDER.compare(this, other);
  }

  private int place() {
    return KNOWN.contains(metric) ? KNOWN.indexOf(metric) : KNOWN.size();
  }
}
