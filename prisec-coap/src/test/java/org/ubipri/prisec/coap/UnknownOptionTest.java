package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.option.StandardOptionRegistry.STANDARD_OPTIONS;
import static org.ubipri.prisec.coap.rig.Puppet.request;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.MapBasedOptionRegistry;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.OptionRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Puppet.Sealed;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;

/** RFC 7252, section 5.4, on both sides of the protection. */
class UnknownOptionTest extends RigTest {
  private final Puppet stock = new Puppet(rig, rig.enrol("stock", Cipher.AES_256_GCM)).introduce();

  /** Adds options whatever their definition allows. The first is all ones, the next all twos. */
  private static <T extends Message> T with(T message, int number, int length, int count) {
    for (int i = 1; i <= count; i++) {
      byte[] value = new byte[length];
      Arrays.fill(value, (byte) i);
      message.getOptions().addOption(new OpaqueOptionDefinition(number, "Any").create(value));
    }
    return message;
  }

  private static Request post() {
    return request(Code.POST, "custom", "body");
  }

  private Datagram replyTo(Datagram request) {
    List<Datagram> replies = rig.inject(request);
    assertThat(replies).hasSize(1);
    return replies.get(0);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "unknown, 65001, 1, 1",
    "unassigned, 13, 0, 1",
    "the last, 65535, 1, 1",
    "Q-Block1, 19, 1, 1",
    "Q-Block2, 31, 1, 1",
    "a long Accept, 17, 3, 1",
    "a long Uri-Port, 7, 3, 1",
    "two Uri-Hosts, 3, 4, 2",
    "two Accepts, 17, 1, 2",
    "two Block2, 23, 1, 2",
    "more OSCORE, 9, 1, 2"
  })
  void aCriticalOneStopsARequest(String what, int number, int length, int count) {
    Sealed inside = stock.seal(with(post(), number, length, count));
    Datagram reply = replyTo(inside.datagram());
    assertThat(reply.isProtected()).isTrue();
    assertThat(inside.open(reply).getCode()).isEqualTo(ResponseCode.BAD_OPTION);

    Sealed genuine = stock.seal(post());
    reply = replyTo(genuine.datagram().edited(it -> with(it, number, length, count)));
    assertThat(reply.isProtected()).isFalse();
    assertThat(reply.message().getRawCode()).isEqualTo(ResponseCode.BAD_OPTION.value);
    assertThat(reply.message().getPayloadString()).isEqualTo("Unknown critical option");

    assertThat(resources.executed()).isEmpty();
    assertThat(rig.reasons()).containsExactly(Reason.MALFORMED, Reason.UNSUPPORTED_OPTION);
    assertThat(stock.ask(genuine).isSuccess()).as("its number is not used up").isTrue();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "unknown, 65022, 12, 1, 1",
    "unknown and repeated, 2000, 1, 2, 2",
    "a long Content-Format, 12, 3, 1, 0",
    "two Content-Formats, 12, 1, 2, 1",
    "an empty ETag, 4, 0, 1, 0"
  })
  void anElectiveOneNeverDoes(String what, int number, int length, int count, int kept) {
    Datagram both =
        stock
            .seal(with(post(), number, length, count))
            .datagram()
            .edited(it -> with(it, number, length, count));

    assertThat(replyTo(both).isProtected()).isTrue();

    assertThat(valuesOf(resources.lastExecuted(), number))
        .isEqualTo(valuesOf(with(post(), number, length, kept), number));
  }

  private static List<Byte> valuesOf(Message message, int number) {
    return message.getOptions().asSortedList().stream()
        .filter(it -> it.getNumber() == number)
        .map(it -> it.getValue()[0])
        .toList();
  }

  @Test
  void aFloodOfMalformedElectiveOnesIsRefused() {
    assertThat(stock.ask(with(post(), 4, 0, 65)).getCode()).isEqualTo(ResponseCode.BAD_OPTION);
  }

  /** RFC 8613, section 8.2: If-Match, Uri-Path and Accept belong inside. */
  @ParameterizedTest
  @ValueSource(ints = {1, 11, 17})
  void aKnownOneThatBelongsInsideIsDiscardedOutside(int number) {
    replyTo(stock.seal(post()).datagram().edited(it -> with(it, number, 1, 1)));

    assertThat(valuesOf(resources.lastExecuted(), number)).isEqualTo(valuesOf(post(), number));
  }

  @ParameterizedTest
  @ValueSource(ints = {65_001, 31})
  void aResponseWithACriticalOneInsideNeverReachesTheCaller(int number) {
    resources.onCustom(it -> it.respond(with(new Response(ResponseCode.CONTENT), number, 1, 1)));
    Device lamp = rig.device("lamp", it -> it.listener(rig));

    Request get = lamp.send(lamp.request(Code.GET, "custom", ""));
    lamp.await(get);

    assertThat(get.getResponse()).isNull();
    assertThat(rig.reasons()).contains(Reason.MALFORMED);
  }

  @Test
  void aResponseWithACriticalOneOutsideIsAsGoodAsLost() {
    Device lamp = rig.device("lamp");
    lamp.get("sensor");
    List<Datagram> withheld = network.withhold(1, it -> it.to().equals(lamp.address()));
    Request get = lamp.send(lamp.request(Code.GET, "sensor", ""));
    rig.time().advance(Duration.ofMillis(10));

    network.deliver(withheld.get(0).edited(it -> with(it, 65_001, 1, 1)));
    rig.time().advance(Duration.ofMillis(10));

    assertThat(get.getResponse()).isNull();
    assertThat(lamp.responseTo(get).isSuccess()).isTrue();
  }

  @SuppressWarnings("deprecation") // Californium's older ways to register an option still work.
  static Stream<OptionRegistry> registriesWith65001() {
    OptionRegistry own =
        new MapBasedOptionRegistry(STANDARD_OPTIONS, new OpaqueOptionDefinition(65_001, "Own"));
    return Stream.of(
        own,
        new org.eclipse.californium.core.coap.option.LegacyMapBasedOptionRegistry(
            true, (int[]) null, own),
        new org.eclipse.californium.core.coap.option.LegacyMapBasedOptionRegistry(
            true, new int[] {65_001}, STANDARD_OPTIONS));
  }

  @ParameterizedTest
  @MethodSource("registriesWith65001")
  void anApplicationUnderstandsJustTheCriticalOnesThatItRegisters(OptionRegistry registry) {
    Transport transport =
        Transport.of(network.port(network.newAddress()))
            .withConfiguration(Rig.configuration())
            .withOptionRegistry(registry);
    Device lamp = rig.device("lamp", it -> it.transport(transport));
    resources.onCustom(
        it -> {
          Response response = with(new Response(ResponseCode.CONTENT), 65_020, 1, 1);
          it.respond(with(response, Integer.parseInt(it.getRequestText()), 1, 1));
        });

    assertThat(lamp.post("custom", "65001").getOptions().getOthers())
        .map(Option::getNumber)
        .containsExactly(65_001, 65_020);
    for (String unknown : List.of("65003", "19")) {
      Request post = lamp.send(lamp.request(Code.POST, "custom", unknown));
      rig.pause();
      assertThat(post.getResponse()).isNull();
      post.cancel();
    }
  }
}
