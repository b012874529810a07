package org.ubipri.prisec.gateway.listeners.dtls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.scandium.dtls.cipher.CipherSuite.TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256;
import static org.eclipse.californium.scandium.dtls.cipher.CipherSuite.TLS_PSK_WITH_AES_128_CBC_SHA256;
import static org.eclipse.californium.scandium.dtls.cipher.CipherSuite.TLS_PSK_WITH_AES_128_CCM_8;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.awaitility.Awaitility;
import org.eclipse.californium.scandium.dtls.ClientHello;
import org.eclipse.californium.scandium.dtls.CompressionMethod;
import org.eclipse.californium.scandium.dtls.ContentType;
import org.eclipse.californium.scandium.dtls.HandshakeMessage;
import org.eclipse.californium.scandium.dtls.HandshakeType;
import org.eclipse.californium.scandium.dtls.HelloVerifyRequest;
import org.eclipse.californium.scandium.dtls.ProtocolVersion;
import org.eclipse.californium.scandium.dtls.Record;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.eclipse.californium.scandium.dtls.cipher.XECDHECryptography;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.testkit.DtlsDevice;

/** The socket alone, before a receiver that echoes. */
class DtlsTransportTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final byte[] KEY = "a key of thirty-two bytes, no 1.".getBytes(UTF_8);
  private static final byte[] PING = {42};
  private static final int HANDSHAKE_TYPE_AT = 13;

  private final List<AutoCloseable> opened = new ArrayList<>();
  private final List<String> diary = new CopyOnWriteArrayList<>();
  private final List<TransportSuite> suites = new CopyOnWriteArrayList<>();
  private final AtomicInteger held = new AtomicInteger();
  private final CompletableFuture<Void> database = new CompletableFuture<>();
  private final CompletableFuture<Void> asked = new CompletableFuture<>();
  private volatile Duration delay = Duration.ZERO;
  private DtlsTransport server;

  private final class Holder implements KeyHolder {
    private final String device;

    Holder(String device) {
      this.device = device;
      held.incrementAndGet();
    }

    @Override
    public String device() {
      return device;
    }

    @Override
    public SecretKey key() {
      return new SecretKeySpec(KEY, "PSK");
    }

    @Override
    public int keyBits() {
      return 256;
    }

    @Override
    public Object credential() {
      return device;
    }

    @Override
    public boolean isCurrent() {
      return true;
    }

    @Override
    public void release() {
      held.decrementAndGet();
    }
  }

  private CompletableFuture<Optional<KeyHolder>> find(byte[] identity) {
    String name = new String(identity, UTF_8);
    if (name.equals("stalling")) {
      // It holds the thread, as a long queue of key exchanges would.
      asked.complete(null);
      database.join();
    } else if (name.equals("stored")) {
      asked.complete(null);
      return database.thenApply(done -> Optional.of(new Holder(name)));
    }
    return CompletableFuture.completedFuture(
        name.startsWith("known") ? Optional.of(new Holder(name)) : Optional.empty());
  }

  private void start(int sessions, int handshakes) throws IOException {
    server =
        new DtlsTransport(
            new InetSocketAddress(LOOPBACK, 0),
            1 << 20,
            new DtlsLimits(sessions, handshakes),
            this::find,
            new Throttle() {
              @Override
              public Duration delayFor(String device, InetSocketAddress address) {
                return delay;
              }
            },
            (reason, device, identity, address, detail) ->
                diary.add(reason + " " + device + " " + detail));
    server.start(
        session -> {
          suites.add(session.suite());
          return new SecureTransport.Receiver() {
            @Override
            public void receive(byte[] message, long number) {
              session.send(message);
            }

            @Override
            public void closed() {}
          };
        });
  }

  @BeforeAll
  static void bePatient() {
    Awaitility.setDefaultTimeout(DtlsDevice.PATIENCE);
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable it : opened) {
      it.close();
    }
    server.stop();
  }

  private DtlsDevice device(String identity, byte[] key, CipherSuite... offered)
      throws IOException {
    DtlsDevice device = new DtlsDevice(server.address(), identity, key, false, offered);
    opened.add(device);
    return device;
  }

  private DtlsDevice connected(String identity) throws Exception {
    DtlsDevice device = device(identity, KEY, TLS_PSK_WITH_AES_128_CCM_8);
    assertThat(device.exchangeRaw(PING)).isEqualTo(PING);
    return device;
  }

  @Test
  void theStrongestSuiteWinsWhereverTheClientListsIt() throws Exception {
    start(100, 100);
    List<CipherSuite> weakestFirst = new ArrayList<>(DtlsSuites.STRONGEST_FIRST);
    Collections.reverse(weakestFirst);
    for (int count = 1; count <= weakestFirst.size(); count++) {
      CipherSuite[] offered = weakestFirst.subList(0, count).toArray(CipherSuite[]::new);
      device("known-" + count, KEY, offered).exchangeRaw(PING);
    }

    assertThat(suites)
        .extracting(
            it ->
                "%s %d %d %b".formatted(it.name(), it.keyBits(), it.tagBytes(), it.forwardSecret()))
        .containsExactly(
            "TLS_PSK_WITH_AES_128_CCM_8 128 8 false",
            "TLS_ECDHE_PSK_WITH_AES_128_CCM_8_SHA256 128 8 true",
            "TLS_PSK_WITH_AES_128_CCM 128 16 false",
            "TLS_PSK_WITH_AES_128_GCM_SHA256 128 16 false",
            "TLS_ECDHE_PSK_WITH_AES_128_CCM_SHA256 128 16 true",
            "TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256 128 16 true",
            "TLS_PSK_WITH_AES_256_CCM_8 256 8 false",
            "TLS_PSK_WITH_AES_256_CCM 256 16 false",
            "TLS_PSK_WITH_AES_256_GCM_SHA384 256 16 false",
            "TLS_ECDHE_PSK_WITH_AES_256_GCM_SHA384 256 16 true");
  }

  @Test
  void aClientWithOnlyCbcIsRefusedAndReported() throws Exception {
    start(100, 100);
    DtlsDevice device = device("known", KEY, TLS_PSK_WITH_AES_128_CBC_SHA256);
    device.sendRaw(PING);

    assertThat(device.alert).succeedsWithin(DtlsDevice.PATIENCE).isEqualTo("HANDSHAKE_FAILURE");
    await().until(() -> server.handshakes() == 0 && !diary.isEmpty());
    assertThat(diary)
        .singleElement()
        .asString()
        .startsWith("HANDSHAKE_FAILED")
        .contains("common cipher suite");
  }

  @Test
  void everyHandshakeIsAFullOneWithACookie() throws Exception {
    start(100, 100);
    DtlsDevice device = connected("known");
    assertThat(device.session().getSessionIdentifier().isEmpty()).isTrue();
    device.shakeHandsAgain();
    device.exchangeRaw(PING);

    assertThat(suites).hasSize(2);
    assertThat(device.wire)
        .filteredOn(DtlsTransportTest::asksForCookie)
        .hasSizeGreaterThanOrEqualTo(2);
    await().until(() -> server.sessions() == 1 && held.get() == 1);
  }

  @Test
  void anUnknownIdentityAndAWrongKeyLookAlikeAndAreToldApart() throws Exception {
    start(100, 100);
    DtlsDevice unknown = device("who\n\u001b[2J", KEY, TLS_PSK_WITH_AES_128_CCM_8);
    DtlsDevice wrong = device("known", new byte[32], TLS_PSK_WITH_AES_128_CCM_8);
    unknown.sendRaw(PING);
    wrong.sendRaw(PING);
    await().until(() -> diary.size() == 2);
    connected("known-other");

    assertThat(diary)
        .contains("WRONG_KEY known A handshake as 'known' had a wrong key.")
        .anyMatch(
            it ->
                it.matches("UNKNOWN_IDENTITY null No device has the identity 'who[^\\n\\e]+'\\."));
    assertThat(kindsOf(unknown)).isNotEmpty().isEqualTo(kindsOf(wrong));
    assertThat(List.of(unknown.alert, wrong.alert)).noneMatch(CompletableFuture::isDone);
  }

  private static List<String> kindsOf(DtlsDevice device) {
    return device.wire.stream()
        .map(it -> it[0] + " " + it[HANDSHAKE_TYPE_AT] + " " + it.length)
        .distinct()
        .toList();
  }

  @Test
  void forgedHandshakesNeitherEndASessionNorCountAgainstItsDevice() throws Exception {
    start(100, 100);
    DtlsDevice device = connected("known");
    for (int i = 0; i <= DtlsSessions.MAX_PER_DEVICE; i++) {
      device("known", new byte[32], TLS_PSK_WITH_AES_128_CCM_8).sendRaw(PING);
    }
    await().until(() -> diary.size() > DtlsSessions.MAX_PER_DEVICE);

    assertThat(diary).allMatch(it -> it.startsWith("WRONG_KEY null A handshake as 'known'"));
    assertThat(device.exchangeRaw(PING)).isEqualTo(PING);
    assertThat(suites).hasSize(1);
  }

  @Test
  void aKeyThatMustBeFetchedHoldsUpNobodyElse() throws Exception {
    start(100, 100);
    DtlsDevice working = connected("known");
    DtlsDevice waiting = device("stored", KEY, TLS_PSK_WITH_AES_128_CCM_8);
    waiting.sendRaw(PING);
    assertThat(asked).succeedsWithin(DtlsDevice.PATIENCE);

    assertThat(working.exchangeRaw(PING)).isEqualTo(PING);
    connected("known-new");
    assertThat(suites).hasSize(2);
    database.complete(null);
    assertThat(waiting.nextRaw()).isEqualTo(PING);
  }

  @Test
  void aFailedLookupIsNotBlamedOnTheIdentity() throws Exception {
    start(100, 100);
    database.completeExceptionally(new IllegalStateException("The database is gone."));
    device("stored", KEY, TLS_PSK_WITH_AES_128_CCM_8).sendRaw(PING);
    await().until(() -> !diary.isEmpty());
    connected("known");

    assertThat(diary)
        .containsExactly(
            "STORE_FAILED null No key could be had for 'stored': The database is gone.");
  }

  @Test
  void aDeviceDisplacesItsOwnSessionsAndThenTheQuietestMakesWay() throws Exception {
    start(6, 100);
    DtlsDevice busy = connected("known-busy");
    DtlsDevice quiet = connected("known-quiet");
    DtlsDevice first = connected("known");
    for (int i = 0; i < DtlsSessions.MAX_PER_DEVICE; i++) {
      connected("known");
    }
    assertThat(first.alert).succeedsWithin(DtlsDevice.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    assertThat(quiet.alert).isNotDone();

    for (int i = 0; i < 6; i++) {
      busy.exchangeRaw(PING);
      connected("known-" + i);
    }
    assertThat(quiet.alert).succeedsWithin(DtlsDevice.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    assertThat(busy.alert).isNotDone();
    await().until(() -> server.sessions() == 6 && held.get() == 6);
  }

  @Test
  void aHandshakeCountsAgainstItsDevicesRate() throws Exception {
    start(100, 100);
    delay = Duration.ofSeconds(1);
    DtlsDevice device = device("known", KEY, TLS_PSK_WITH_AES_128_CCM_8);
    device.sendRaw(PING);

    assertThat(device.alert).succeedsWithin(DtlsDevice.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    assertThat(suites).isEmpty();
    assertThat(diary).singleElement().asString().startsWith("RATE_LIMITED known");
    await().until(() -> held.get() == 0);
  }

  @Test
  void unfinishedHandshakesStayBoundedAndDisplaceNeitherASessionNorAnotherNetwork()
      throws Exception {
    start(2, 32);
    DtlsDevice working = connected("known");
    DtlsDevice slow = device("stored", KEY, TLS_PSK_WITH_AES_128_CCM_8);
    slow.sendRaw(PING);
    assertThat(asked).succeedsWithin(DtlsDevice.PATIENCE);

    for (int i = 0; i < 400; i++) {
      beginHandshakeFrom(InetAddress.getByName("127.0.0.2"));
      assertThat(server.handshakes()).isLessThanOrEqualTo(32);
      if (i % 20 == 0) {
        assertThat(working.exchangeRaw(PING)).isEqualTo(PING);
      }
    }

    await().until(() -> server.handshakes() == 32);
    assertThat(diary).isNotEmpty().allMatch(it -> it.startsWith("NO_ROOM null"));
    database.complete(null);
    assertThat(slow.nextRaw()).isEqualTo(PING);
    assertThat(suites).hasSize(2);
  }

  @Test
  void aSessionAndARequestForACookieAreServedWhileHandshakesStandStill() throws Exception {
    start(100, 1000);
    DtlsDevice working = connected("known");
    device("stalling", KEY, TLS_PSK_WITH_AES_128_CCM_8).sendRaw(PING);
    assertThat(asked).succeedsWithin(DtlsDevice.PATIENCE);
    try {
      for (int i = 0; i < DtlsSocket.MAX_WAITING; i++) {
        beginHandshakeFrom(LOOPBACK);
      }

      assertThat(working.exchangeRaw(PING)).isEqualTo(PING);
      assertThat(server.handshakes()).isBetween(100, DtlsSocket.MAX_WAITING / 2);
    } finally {
      database.complete(null);
    }
  }

  @Test
  void noiseFromASessionsOwnAddressDoesNotEndIt() throws Exception {
    start(100, 100);
    DtlsDevice device = connected("known");
    Random random = new Random(6347);
    for (int i = 0; i < 500; i++) {
      byte[] noise = device.wire.get(random.nextInt(device.wire.size())).clone();
      noise[random.nextInt(noise.length)] = (byte) random.nextInt();
      device.sendOutsideSession(noise);
    }
    device.sendOutsideSession(HexFormat.of().parseHex("15fefd000000000000007f00020228"));

    assertThat(device.exchangeRaw(PING)).isEqualTo(PING);
    assertThat(suites).hasSize(1);
  }

  @Test
  void aStopTellsEachDevice() throws Exception {
    start(100, 100);
    DtlsDevice device = connected("known");
    server.stop();

    assertThat(device.alert).succeedsWithin(DtlsDevice.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    assertThat(held).hasValue(0);
  }

  /** Passes the cookie exchange, and then falls silent. */
  private void beginHandshakeFrom(InetAddress source) throws Exception {
    DatagramSocket socket = new DatagramSocket(0, source);
    opened.add(socket);
    socket.connect(server.address());
    socket.setSoTimeout((int) DtlsDevice.PATIENCE.toMillis());
    ClientHello hello =
        new ClientHello(
            ProtocolVersion.VERSION_DTLS_1_2,
            List.of(TLS_ECDHE_PSK_WITH_AES_128_GCM_SHA256),
            List.of(),
            null,
            null,
            List.of(XECDHECryptography.SupportedGroup.X25519));
    hello.addCompressionMethod(CompressionMethod.NULL);
    send(socket, hello, 0);
    DatagramPacket reply = new DatagramPacket(new byte[256], 256);
    socket.receive(reply);
    byte[] message = Arrays.copyOfRange(reply.getData(), HANDSHAKE_TYPE_AT, reply.getLength());
    hello.setCookie(((HelloVerifyRequest) HandshakeMessage.fromByteArray(message)).getCookie());
    send(socket, hello, 1);
  }

  private static void send(DatagramSocket socket, ClientHello hello, int number)
      throws IOException {
    hello.setMessageSeq(number);
    byte[] bytes =
        new Record(ContentType.HANDSHAKE, ProtocolVersion.VERSION_DTLS_1_2, number, hello)
            .toByteArray();
    socket.send(new DatagramPacket(bytes, bytes.length));
  }

  private static boolean asksForCookie(byte[] datagram) {
    return datagram[0] == ContentType.HANDSHAKE.getCode()
        && datagram[HANDSHAKE_TYPE_AT] == HandshakeType.HELLO_VERIFY_REQUEST.getCode();
  }
}
