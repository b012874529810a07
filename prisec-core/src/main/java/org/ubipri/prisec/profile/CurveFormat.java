package org.ubipri.prisec.profile;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.profile.Curve.Point;

/**
 * Reads a profile's figures. Files keep them in the shape and unit that their source printed, so
 * that they can be checked against it; here they all become the cost of one round trip.
 */
final class CurveFormat {
  private static final String THROUGHPUT = "MiB/s";
  private static final String[] DURATION_UNITS = {"ns", "us", "cycles"};
  private static final String[] TIME_UNITS = {"ns", "us", "cycles", THROUGHPUT};
  private static final String[] ENERGY_UNITS = {"nJ", "uJ", "mAh"};
  private static final double NANOS_PER_BYTE_AT_1_MIB_S = 1e9 / (1 << 20);

  /** Far beyond any real figure, and near enough that no arithmetic on one overflows. */
  private static final double LARGEST = 1e15;

  /** A report shows every figure at every size that any has. */
  private static final int MAX_SIZES = 256;

  private final Set<Integer> sizes = new HashSet<>();
  private final Map<String, String> sources = new LinkedHashMap<>();
  private final JsonValue hardware;

  CurveFormat(JsonValue sources, JsonValue hardware) {
    this.hardware = hardware;
    for (Map.Entry<String, JsonValue> source : sources.members().entrySet()) {
      this.sources.put(source.getKey(), source.getValue().label());
    }
    if (hardware.has("clockMhz")) {
      amount(hardware.get("clockMhz"));
    }
  }

  Curve time(JsonValue series) {
    series.allowKeys("origin", "source", "unit", "points", "line");
    String unit = unit(series, TIME_UNITS);
    List<Point> points =
        shape(series, "points", "line").equals("points")
            ? points(series, unit)
            : line(series.get("line"), scale(unit(series, DURATION_UNITS)));
    return new Curve(points, Cost.Unit.NANOSECONDS, origin(series), source(series));
  }

  Curve energy(JsonValue series, Curve time) {
    String shape = shape(series, "points", "run", "milliwatts");
    if (shape.equals("milliwatts")) {
      return powerTimesTime(series.allowKeys("origin", "source", shape), time);
    }
    String unit = unit(series.allowKeys("origin", "source", "unit", shape), ENERGY_UNITS);
    return new Curve(
        shape.equals("points") ? points(series, unit) : run(series.get("run"), scale(unit)),
        unit.equals("mAh") ? Cost.Unit.NANOAMPERE_HOURS : Cost.Unit.NANOJOULES,
        origin(series),
        source(series));
  }

  /** Key set-up is for reports. It does not rank, since one key serves many messages. */
  Cost keySetup(JsonValue figure, String backend) {
    figure.allowKeys("origin", "source", "unit", "value", "spread");
    double nanos = scale(unit(figure, DURATION_UNITS)) * amount(figure.get("value"));
    Origin origin = origin(figure);
    return new Cost(
        nanos,
        Cost.Unit.NANOSECONDS,
        spread(figure, origin),
        backend,
        origin,
        source(figure),
        false);
  }

  void checkMemory(JsonValue figure) {
    figure.allowKeys("origin", "source", "flashBytes", "ramBytes");
    origin(figure);
    source(figure);
    for (String key : List.of("flashBytes", "ramBytes")) {
      if (figure.has(key)) {
        size(figure.get(key));
      }
    }
  }

  private List<Point> points(JsonValue series, String unit) {
    Origin origin = origin(series);
    Map<Integer, Point> bySize = new TreeMap<>();
    for (JsonValue point : series.get("points").nonEmptyList()) {
      point.allowKeys("bytes", "encrypt", "decrypt", "spread");
      int bytes = messageSize(point.get("bytes"));
      double encrypt = amount(point.get("encrypt"));
      double decrypt = amount(point.get("decrypt"));
      double roundTrip =
          unit.equals(THROUGHPUT)
              ? bytes * NANOS_PER_BYTE_AT_1_MIB_S * (1 / encrypt + 1 / decrypt)
              : scale(unit) * (encrypt + decrypt);
      if (bySize.put(bytes, new Point(bytes, roundTrip, spread(point, origin))) != null) {
        throw point.error("the size " + bytes + " appears twice.");
      }
    }
    return List.copyOf(bySize.values());
  }

  /** A cost for each byte and each message, the same in both directions and at every size. */
  private static List<Point> line(JsonValue line, double scale) {
    line.allowKeys("perByte", "perMessage");
    double perByte = amount(line.get("perByte"));
    double perMessage = line.has("perMessage") ? amount(line.get("perMessage")) : 0;
    List<Point> ends = new ArrayList<>();
    for (int bytes : new int[] {1, Integer.MAX_VALUE}) {
      ends.add(new Point(bytes, 2 * scale * (perMessage + perByte * bytes), 0));
    }
    return ends;
  }

  /** One total for a run that encrypted and decrypted messages of several sizes. */
  private List<Point> run(JsonValue run, double scale) {
    run.allowKeys("total", "totalBytes", "messageBytes");
    double perByte =
        scale * amount(run.get("total")) / run.get("totalBytes").longInteger(1, Long.MAX_VALUE);
    Map<Integer, Point> bySize = new TreeMap<>();
    for (JsonValue size : run.get("messageBytes").nonEmptyList()) {
      int bytes = messageSize(size);
      bySize.put(bytes, new Point(bytes, perByte * bytes, 0));
    }
    return List.copyOf(bySize.values());
  }

  private Curve powerTimesTime(JsonValue series, Curve time) {
    if (origin(series) != Origin.ESTIMATED) {
      throw series.get("origin").error("power times time is an estimate; write 'estimated'.");
    }
    double watts = amount(series.get("milliwatts")) / 1000;
    List<Point> points = new ArrayList<>();
    for (Point point : time.points()) {
      points.add(new Point(point.bytes(), watts * point.amount(), point.spread()));
    }
    return new Curve(points, Cost.Unit.NANOJOULES, Origin.ESTIMATED, source(series));
  }

  /** How many of its {@link Cost.Unit} a unit is. */
  private double scale(String unit) {
    return switch (unit) {
      case "us", "uJ" -> 1e3;
      case "mAh" -> 1e6;
      case "cycles" -> 1e3 / amount(hardware.get("clockMhz"));
      default -> 1;
    };
  }

  private static String shape(JsonValue series, String... shapes) {
    List<String> present = new ArrayList<>(List.of(shapes));
    present.retainAll(series.members().keySet());
    if (present.size() != 1) {
      throw series.error("needs exactly one of the keys " + String.join(", ", shapes) + ".");
    }
    return present.get(0);
  }

  private static String unit(JsonValue series, String[] units) {
    // Micro may be typed as u, as the micro sign or as Greek mu.
    return series
        .get("unit")
        .as(text -> Names.parse("unit", text.replace('µ', 'u').replace('μ', 'u'), units));
  }

  private static Origin origin(JsonValue series) {
    return series.get("origin").as(text -> Names.parse("origin", text, Origin.values()));
  }

  private String source(JsonValue series) {
    String key = series.get("source").string();
    if (!sources.containsKey(key)) {
      String[] keys = sources.keySet().toArray(new String[0]);
      key = series.get("source").as(text -> Names.parse("source", text, keys));
    }
    return Objects.requireNonNull(sources.get(key));
  }

  private static double spread(JsonValue point, Origin origin) {
    if (!point.has("spread")) {
      return 0;
    }
    JsonValue spread = point.get("spread");
    if (origin == Origin.PUBLISHED) {
      throw spread.error("published figures have no spread.");
    }
    if (spread.number() < 0) {
      throw spread.error("must not be negative.");
    }
    if (spread.number() > LARGEST) {
      throw spread.error("must be a fraction of the cost, such as 0.02.");
    }
    return spread.number();
  }

  private int messageSize(JsonValue value) {
    int bytes = size(value);
    if (sizes.add(bytes) && sizes.size() > MAX_SIZES) {
      throw value.error("a profile has at most " + MAX_SIZES + " different message sizes.");
    }
    return bytes;
  }

  private static int size(JsonValue value) {
    return value.integer(1, Integer.MAX_VALUE);
  }

  private static double amount(JsonValue value) {
    double amount = value.positive();
    if (amount > LARGEST || amount < 1 / LARGEST) {
      throw value.error("must be between 1e-15 and 1e15.");
    }
    return amount;
  }
}
