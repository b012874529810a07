package org.ubipri.prisec.e2e.fuzz;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionNumberRegistry;
import org.eclipse.californium.core.coap.option.OptionDefinition;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.UdpDataParser;

/** Californium's parser, with the differences that PRISEC makes on purpose in a plaintext. */
final class StrictParser extends UdpDataParser {
  /** OSCORE, Q-Block1 and Q-Block2. */
  private static final Set<Integer> REFUSED = Set.of(9, 19, 31);

  private static final int MAX_IGNORED = 64;

  private final Set<Integer> seen = new HashSet<>();
  private int ignored;

  private StrictParser() {}

  static Message parse(byte[] datagram) {
    try {
      return new StrictParser().parseMessage(datagram);
    } catch (IllegalStateException | IllegalArgumentException e) {
      throw new MessageFormatException(e.getMessage());
    }
  }

  /** RFC 7252, section 5.4: a malformed or wrongly repeated option counts as unknown. */
  @Override
  public Option createOption(int code, int number, byte[] value) {
    OptionDefinition known = StandardOptionRegistry.STANDARD_OPTIONS.getDefinitionByNumber(number);
    boolean isCritical = number % 2 == 1;
    if (number > 0xFFFF || REFUSED.contains(number)) {
      throw new IllegalArgumentException("Refused");
    }
    if (known == null && !isCritical) {
      return super.createOption(code, number, value);
    }
    Option option =
        known != null && (seen.add(number) || !known.isSingleValue()) ? read(known, value) : null;
    if (option == null && (isCritical || ++ignored > MAX_IGNORED)) {
      throw new IllegalArgumentException("Unrecognized");
    }
    return option;
  }

  private static Option read(OptionDefinition definition, byte[] value) {
    int number = definition.getNumber();
    boolean isSize = number == OptionNumberRegistry.SIZE1 || number == OptionNumberRegistry.SIZE2;
    try {
      Option option = definition.create(value);
      return isSize && option.getLongValue() > Integer.MAX_VALUE
          ? definition.create(HexFormat.of().parseHex("7fffffff"))
          : option;
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }
}
