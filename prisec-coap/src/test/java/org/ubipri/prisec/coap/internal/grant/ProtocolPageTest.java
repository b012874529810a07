package org.ubipri.prisec.coap.internal.grant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WireSerializer;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.kdf.EphemeralKey;

/** The manual's test vectors, which were computed by a separate implementation. */
class ProtocolPageTest {
  private static byte[] vector(String name) throws IOException {

    Matcher row = Pattern.compile("\\| " + name + " \\| `(\\p{XDigit}+)` \\|").matcher(page());
    assertThat(row.find()).as(name).isTrue();
    return HexFormat.of().parseHex(row.group(1));
  }

  private static void address(Message message, CoAP.Type type) {
    message.setType(type).setMID(1).setToken(new byte[] {0x77}).setPayload("hi");
    message.setDestinationContext(
        new AddressEndpointContext(InetAddress.getLoopbackAddress(), 5683));
  }

  @Test
  void theGrantAndItsFirstExchangeGiveTheDocumentedBytes() throws IOException, CborException {
    assertThat(Offers.decode(vector("offer")).offer().ciphers())
        .containsOnly(Cipher.CHACHA20_POLY1305, Cipher.AES_128_GCM);
    Answer answer = Answer.decode(vector("answer"));
    assertThat(
            Answer.of(
                    Arrays.copyOfRange(answer.encoded(), 2, 18),
                    Cipher.CHACHA20_POLY1305,
                    Duration.ofHours(1),
                    answer.senderId(),
                    null,
                    null)
                .encoded())
        .isEqualTo(vector("answer"));
    assertThat(answer.masterSecret(vector("base secret"), null, vector("offer")))
        .isEqualTo(vector("grant secret"));

    assertExchange(answer.masterKey(vector("base secret"), null, vector("offer")), answer, "");
  }

  @Test
  void theForwardSecretGrantGivesTheDocumentedBytes() throws IOException, CborException {
    byte[] offer = vector("offer with a key");
    Answer answer = Answer.decode(vector("answer with a key"));
    EphemeralKey device = keyOf(vector("device's private key"));
    EphemeralKey server = keyOf(vector("server's private key"));
    byte[] random = Arrays.copyOfRange(answer.encoded(), 2, 18);

    assertThat(Offers.decode(offer).publicKey()).isEqualTo(device.publicKey());
    assertThat(
            Answer.of(
                    random,
                    answer.cipher(),
                    answer.lifetime(),
                    answer.senderId(),
                    null,
                    server.publicKey())
                .encoded())
        .isEqualTo(answer.encoded());
    byte[] exchanged = device.agree(answer.publicKey());
    assertThat(exchanged).isEqualTo(vector("X25519 result"));
    assertThat(answer.masterSecret(vector("base secret"), exchanged, offer))
        .isEqualTo(vector("forward-secret grant secret"));
    assertExchange(
        answer.masterKey(vector("base secret"), exchanged, offer), answer, "forward-secret ");
  }

  private static EphemeralKey keyOf(byte[] privateKey) {
    return new EphemeralKey(
        new Random() {
          @Override
          public void nextBytes(byte[] bytes) {
            System.arraycopy(privateKey, 0, bytes, 0, bytes.length);
          }
        });
  }

  private static void assertExchange(MasterKey master, Answer answer, String kind)
      throws IOException {
    KeyCache keys = new KeyCache(Backends.load(NativeMode.OFF));
    Request request = Request.newPost();
    request.getOptions().setUriPath("echo");
    address(request, CoAP.Type.CON);
    MessageCodec.seal(
        request,
        request,
        List.of(),
        SecurityContext.ephemeral(master, answer.senderId(), new byte[0], keys));
    assertThat(new WireSerializer().getByteArray(request)).isEqualTo(vector(kind + "request"));

    SecurityContext server =
        SecurityContext.ephemeral(master, new byte[0], answer.senderId(), keys);
    Binding received = server.bind(0);
    server.accept(received);
    Response response = new Response(ResponseCode.CHANGED);
    address(response, CoAP.Type.ACK);
    MessageCodec.seal(response, received, false, server);
    assertThat(new WireSerializer().getByteArray(response)).isEqualTo(vector(kind + "response"));
  }

  @ParameterizedTest
  @EnumSource(
      names = {
        "RC6_128_GCM",
        "TWOFISH_128_GCM",
        "SPECK128_128_GCM",
        "LEA_128_GCM",
        "ASCON_AEAD128",
        "ACORN_128"
      })
  void thePrivateCiphersGiveTheDocumentedBytes(Cipher cipher) throws IOException {
    byte[] key = Arrays.copyOf(vector("base secret"), cipher.keyBytes());
    byte[] sealed = Arrays.copyOf("hi".getBytes(UTF_8), 2 + cipher.tagBytes());

    try (RawKey raw = Backends.load(NativeMode.OFF).rawKey(cipher, key)) {
      raw.seal(
          Arrays.copyOf(key, cipher.nonceBytes()), "ad".getBytes(UTF_8), sealed, 0, 2, sealed, 0);
    }

    assertThat(page()).contains("| " + cipher + " | " + HexFormat.of().formatHex(sealed) + " |");
  }

  private static String page() throws IOException {
    return Files.readString(Path.of(System.getProperty("prisec.root"), "docs", "protocol.md"));
  }

  @Test
  void theSignalsHaveTheDocumentedBytes() throws IOException {
    assertThat(Signal.renew()).isEqualTo(vector("renew"));
    assertThat(Signal.held(new byte[] {1, 2, 3, 4, 5, 6, 7, 8})).isEqualTo(vector("held"));
    assertThat(Signal.needsForwardSecrecy(128, false)).isEqualTo(vector("forward secrecy needed"));
    assertThat(Signal.blocked(false)).isEqualTo(vector("blocked"));
  }
}
