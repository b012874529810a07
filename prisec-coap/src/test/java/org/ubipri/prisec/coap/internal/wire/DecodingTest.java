package org.ubipri.prisec.coap.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.OptionDefinition;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.elements.util.DatagramReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecodingTest {
  private static final WireParser PARSER =
      new WireParser(false, StandardOptionRegistry.getDefaultOptionRegistry());
  private static final String REFUSED = "refused";

  /** Standard options of each format, and unknown ones that are elective and critical. */
  private static final int[] NUMBERS = {
    1, 3, 4, 6, 11, 11, 12, 15, 17, 23, 27, 252, 292, 2000, 2001
  };

  private static final int[] LENGTHS = {0, 1, 1, 1, 2, 2, 3, 12, 13, 255, 268, 269};

  private final Random random = new Random(1);

  @Test
  void agreesWithCaliforniumOnSoundAndDamagedPlaintexts() {
    int refused = 0;
    for (int i = 0; i < 10_000; i++) {
      byte[] plaintext = damaged(plaintext());
      String ours = ours(plaintext, blank(i));
      assertThat(ours)
          .as(HexFormat.of().formatHex(plaintext))
          .isEqualTo(theirs(plaintext, blank(i)));
      refused += ours.equals(REFUSED) ? 1 : 0;
    }
    assertThat(refused).isBetween(2000, 8000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"00d40f", "00d42f"})
  void aSizeThatAnIntCannotHoldCountsAsTheLargestThatItCan(String size) {
    assertThat(ours(HexFormat.of().parseHex(size + "80000000"), blank(1)))
        .contains("127")
        .isEqualTo(ours(HexFormat.of().parseHex(size + "7fffffff"), blank(1)));
  }

  /** Californium's parser, held to RFC 7252, section 5.4. It reads one message. */
  private static final class ReferenceParser extends UdpDataParser {
    private final Set<Integer> seen = new HashSet<>();

    @Override
    public Option createOption(int code, int number, byte[] value) {
      OptionDefinition known =
          StandardOptionRegistry.STANDARD_OPTIONS.getDefinitionByNumber(number);
      boolean isCritical = number % 2 == 1;
      if (known == null && !isCritical) {
        return super.createOption(code, number, value);
      }
      boolean isFirst = seen.add(number);
      try {
        if (known != null && number != 19 && number != 31 && (isFirst || !known.isSingleValue())) {
          return known.create(value);
        }
      } catch (IllegalArgumentException malformed) {
        // It counts as unknown.
      }
      if (isCritical) {
        throw new IllegalArgumentException("Unrecognized");
      }
      return null;
    }
  }

  private byte[] plaintext() {
    List<Option> options =
        Stream.generate(this::option)
            .limit(random.nextInt(4))
            .sorted(Comparator.comparingInt(Option::getNumber))
            .toList();
    return Encoding.plaintext(0, options, bytes(random.nextInt(3) * 20), 0);
  }

  private Option option() {
    return new OpaqueOptionDefinition(NUMBERS[random.nextInt(NUMBERS.length)], "any")
        .create(bytes(LENGTHS[random.nextInt(LENGTHS.length)]));
  }

  private byte[] damaged(byte[] plaintext) {
    int place = random.nextInt(plaintext.length);
    int kind = random.nextInt(3);
    if (kind == 0) {
      plaintext[place] = (byte) random.nextInt();
    }
    return kind == 1 ? Arrays.copyOf(plaintext, place + 1) : plaintext;
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static Message blank(int turn) {
    return switch (turn % 3) {
      case 0 -> new Request(Code.GET);
      case 1 -> new Request(Code.POST);
      default -> new Response(ResponseCode.CONTENT);
    };
  }

  private static String ours(byte[] plaintext, Message message) {
    try {
      Decoding.fill(message, plaintext, PARSER);
      return describe(message);
    } catch (MessageFormatException e) {
      return REFUSED;
    }
  }

  private static String theirs(byte[] plaintext, Message message) {
    try {
      new ReferenceParser()
          .parseOptionsAndPayload(new DatagramReader(plaintext, 1, plaintext.length - 1), message);
      return describe(message);
    } catch (MessageFormatException | IllegalArgumentException | IllegalStateException e) {
      return REFUSED;
    }
  }

  private static String describe(Message message) {
    List<String> options =
        message.getOptions().asSortedList().stream()
            .map(option -> option.getNumber() + "=" + Arrays.toString(option.getValue()))
            .toList();
    return options + Arrays.toString(message.getPayload()) + message.isUnintendedPayload();
  }
}
