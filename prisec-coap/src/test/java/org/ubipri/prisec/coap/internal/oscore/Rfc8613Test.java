package org.ubipri.prisec.coap.internal.oscore;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WireSerializer;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.testkit.Corpus;

/** The test vectors of RFC 8613, appendix C, through the code that real traffic takes. */
class Rfc8613Test {
  private static final Cipher CIPHER = Cipher.AES_CCM_16_64_128;
  private static final KeyCache KEYS = new KeyCache(Backends.load(NativeMode.OFF));
  private static final UdpDataParser PARSER = new UdpDataParser();
  private static final MessageCodec CODEC = new MessageCodec(PARSER);

  @ParameterizedTest
  @ValueSource(strings = {"C.1.1", "C.1.2", "C.2.1", "C.2.2", "C.3.1", "C.3.2"})
  void derivesTheKeys(String section) {
    JsonValue vector = vector("key_derivation", section);
    MasterKey master = masterKey(vector);

    assertThat(master.keyOf(hex(vector, "sender_id"))).isEqualTo(hex(vector, "sender_key"));
    assertThat(master.keyOf(hex(vector, "recipient_id"))).isEqualTo(hex(vector, "recipient_key"));
    assertThat(master.commonIv()).isEqualTo(hex(vector, "common_iv"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"C.4", "C.5", "C.6"})
  void protectsAndOpensRequests(String section) {
    JsonValue vector = vector("requests", section);
    Request request = (Request) parse(vector, "unprotected");

    MessageCodec.seal(request, request, List.of(), client(vector));

    assertThat(new WireSerializer().getByteArray(request)).isEqualTo(hex(vector, "protected"));
    SecurityContext server = server(vector, true);
    Request outer = (Request) parse(vector, "protected");
    OscoreOption option = OscoreOption.parse(outer.getOptions().getOscore());
    assertThat(server.isNamedBy(option)).isTrue();
    byte[] plaintext = server.openRequest(server.bind(option.sequenceNumber()), outer.getPayload());
    assertThat(plaintext).isEqualTo(hex(vector, "plaintext"));
    assertThat(serialize(CODEC.request(outer, plaintext))).isEqualTo(hex(vector, "unprotected"));
  }

  @ParameterizedTest
  @CsvSource({"C.7, true", "C.8, false"})
  void protectsAndOpensResponses(String section, boolean usesTheRequestsNonce) {
    JsonValue vector = vector("responses", section);
    JsonValue asked = vector("requests", vector.get("request").string());
    SecurityContext server = server(asked, usesTheRequestsNonce);
    Binding received = server.bind(numberOf(asked));
    assertThat(server.accept(received)).isTrue();
    Response response = (Response) parse(vector, "unprotected");

    MessageCodec.seal(response, received, false, server);

    assertThat(new WireSerializer().getByteArray(response)).isEqualTo(hex(vector, "protected"));
    SecurityContext client = client(asked);
    Response outer = (Response) parse(vector, "protected");
    byte[] plaintext =
        client.openResponse(
            client.protectRequest(new byte[1 + CIPHER.tagBytes()]),
            OscoreOption.parse(outer.getOptions().getOscore()),
            outer.getPayload());
    assertThat(serialize(CODEC.response(outer, plaintext))).isEqualTo(hex(vector, "unprotected"));
  }

  private static SecurityContext client(JsonValue request) {
    JsonValue inputs = vector("key_derivation", request.get("context").string());
    return SecurityContext.durable(
        () -> masterKey(inputs),
        hex(inputs, "sender_id"),
        hex(inputs, "recipient_id"),
        SequenceNumbers.durable(count -> numberOf(request)),
        KEYS);
  }

  private static SecurityContext server(JsonValue request, boolean ephemeral) {
    JsonValue inputs = vector("key_derivation", request.get("context").string());
    byte[] own = hex(inputs, "recipient_id");
    byte[] clients = hex(inputs, "sender_id");
    return ephemeral
        ? SecurityContext.ephemeral(masterKey(inputs), own, clients, KEYS)
        : SecurityContext.durable(
            () -> masterKey(inputs), own, clients, SequenceNumbers.durable(count -> 0), KEYS);
  }

  private static MasterKey masterKey(JsonValue vector) {
    return new MasterKey(
        CIPHER,
        hex(vector, "master_secret"),
        vector.has("master_salt") ? hex(vector, "master_salt") : new byte[0],
        vector.has("id_context") ? hex(vector, "id_context") : null);
  }

  private static long numberOf(JsonValue request) {
    return request.get("sender_sequence_number").integer(0, 100);
  }

  private static Message parse(JsonValue vector, String field) {
    return PARSER
        .parseMessage(hex(vector, field))
        .setDestinationContext(new AddressEndpointContext(InetAddress.getLoopbackAddress(), 5683));
  }

  private static byte[] serialize(Message message) {
    return Datagram.of(null, null, message).bytes();
  }

  private static JsonValue vector(String kind, String section) {
    return Json.read(Corpus.path("vectors/oscore/rfc8613.json")).get(kind).list().stream()
        .filter(it -> it.get("section").string().equals(section))
        .findFirst()
        .orElseThrow();
  }

  private static byte[] hex(JsonValue vector, String field) {
    return HexFormat.of().parseHex(vector.get(field).string());
  }
}
