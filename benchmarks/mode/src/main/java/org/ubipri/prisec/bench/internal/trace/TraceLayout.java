package org.ubipri.prisec.bench.internal.trace;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.text.Text;

/** Which columns of a CSV file hold a power trace, and in which units. */
public final class TraceLayout {
  private record Mapping(String heading, String unit) {}

  private final Map<Channel, Mapping> mappings = new EnumMap<>(Channel.class);
  private final OptionalDouble shuntOhms;

  /**
   * Reads the user's mapping. Channels that it leaves out are found by their usual headings.
   *
   * @param columns each as {@code CHANNEL=HEADING} or {@code CHANNEL=HEADING:UNIT}
   * @param shuntOhms the series resistor, if the trace has its voltage in place of a current
   */
  public TraceLayout(List<String> columns, OptionalDouble shuntOhms) {
    this.shuntOhms = shuntOhms;
    columns.forEach(this::map);
    if (shuntOhms.isPresent()
        && !(shuntOhms.getAsDouble() > 0 && Double.isFinite(shuntOhms.getAsDouble()))) {
      throw new InvalidInputException("The shunt's resistance must be a number above zero.");
    }
    if (shuntOhms.isEmpty() && (isMapped(Channel.SHUNT) || isMapped(Channel.SUPPLY))) {
      throw new InvalidInputException("The columns shunt and supply need --shunt-ohms.");
    }
    if (shuntOhms.isPresent() && isMapped(Channel.AMPS)) {
      throw new InvalidInputException("Give either the column amps or --shunt-ohms, not both.");
    }
    if (isMapped(Channel.VOLTS) && isMapped(Channel.SUPPLY)) {
      throw new InvalidInputException("Give either the column volts or supply, not both.");
    }
  }

  private void map(String text) {
    String[] sides = text.split("=", 2);
    if (sides.length < 2 || sides[1].isBlank()) {
      throw new InvalidInputException(
          "Write the column " + Text.quote(text) + " as CHANNEL=HEADING, such as amps=CH1:mA.");
    }
    Channel channel = Names.parse("channel", sides[0], Channel.values());
    int colon = sides[1].lastIndexOf(':');
    boolean hasUnit = colon > 0 && Unit.parse(sides[1].substring(colon + 1)).isPresent();
    Mapping mapping =
        hasUnit
            ? new Mapping(sides[1].substring(0, colon), sides[1].substring(colon + 1))
            : new Mapping(sides[1], "");
    if (mappings.put(channel, mapping) != null) {
      throw new InvalidInputException("The column " + channel + " is mapped twice.");
    }
  }

  /** The four channels that the trace must have. */
  List<Channel> channels() {
    return List.of(
        Channel.TIME,
        isMapped(Channel.SUPPLY) ? Channel.SUPPLY : Channel.VOLTS,
        shuntOhms.isPresent() ? Channel.SHUNT : Channel.AMPS,
        Channel.TRIGGER);
  }

  Column column(Channel channel) {
    Mapping mapping = mappings.get(channel);
    if (mapping == null) {
      return new Column(channel.toString(), true, text -> channel.isCalled(Heading.of(text).key()));
    }
    String wanted = Column.key(mapping.heading());
    return new Column(
        channel.toString(),
        true,
        text -> wanted.equals(Column.key(text)) || wanted.equals(Heading.of(text).key()));
  }

  /** The unit that the mapping states; empty if it states none. */
  String statedUnit(Channel channel) {
    Mapping mapping = mappings.get(channel);
    return mapping == null ? "" : mapping.unit();
  }

  /** The load's power, from one sample in volts and amperes. */
  double watts(ToDoubleFunction<Channel> sample) {
    if (shuntOhms.isEmpty()) {
      return sample.applyAsDouble(Channel.VOLTS) * sample.applyAsDouble(Channel.AMPS);
    }
    double shunt = sample.applyAsDouble(Channel.SHUNT);
    double load =
        isMapped(Channel.SUPPLY)
            ? sample.applyAsDouble(Channel.SUPPLY) - shunt
            : sample.applyAsDouble(Channel.VOLTS);
    return load * shunt / shuntOhms.getAsDouble();
  }

  private boolean isMapped(Channel channel) {
    return mappings.containsKey(channel);
  }
}
