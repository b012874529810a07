package org.ubipri.prisec.testkit;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.exception.ConnectorException;
import org.eclipse.californium.scandium.DTLSConnector;
import org.eclipse.californium.scandium.config.DtlsConfig;
import org.eclipse.californium.scandium.config.DtlsConnectorConfig;
import org.eclipse.californium.scandium.dtls.DTLSSession;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedSinglePskStore;
import org.jspecify.annotations.Nullable;

/** A Scandium client behind a NAT of its own, which can give it another port. */
public final class DtlsDevice implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  /** Every datagram that the server has sent it, as it was on the wire. */
  public final List<byte[]> wire = new CopyOnWriteArrayList<>();

  /** Completes with the first alert, such as {@code CLOSE_NOTIFY}. */
  public final CompletableFuture<String> alert = new CompletableFuture<>();

  private final BlockingQueue<byte[]> messages = new LinkedBlockingQueue<>();
  private final DatagramSocket inside = new DatagramSocket(ANY_PORT);
  private final Configuration settings =
      new Configuration(CoapConfig.DEFINITIONS, DtlsConfig.DEFINITIONS)
          .set(CoapConfig.MAX_RESOURCE_BODY_SIZE, 1 << 20)
          .set(DtlsConfig.DTLS_ROLE, DtlsConfig.DtlsRole.CLIENT_ONLY)
          .set(DtlsConfig.DTLS_RECOMMENDED_CIPHER_SUITES_ONLY, false)
          .set(DtlsConfig.DTLS_RETRANSMISSION_TIMEOUT, 1, TimeUnit.SECONDS);
  private final DTLSConnector connector;
  private volatile DatagramSocket outside;
  private final InetSocketAddress server;
  private @Nullable CoapServer coap;

  /** It offers the suites in this order. */
  public DtlsDevice(
      InetSocketAddress server,
      String identity,
      byte[] key,
      boolean connectionId,
      CipherSuite... suites)
      throws IOException {
    this.server = server;
    this.outside = new DatagramSocket(ANY_PORT);
    if (connectionId) {
      settings.set(DtlsConfig.DTLS_CONNECTION_ID_LENGTH, 0);
    }
    connector =
        new DTLSConnector(
            DtlsConnectorConfig.builder(settings)
                .setAddress(ANY_PORT)
                .setAsList(DtlsConfig.DTLS_CIPHER_SUITES, suites)
                .setAdvancedPskStore(new AdvancedSinglePskStore(identity, key))
                .build());
    connector.setRawDataReceiver(message -> messages.add(message.getBytes()));
    connector.setAlertHandler((peer, it) -> alert.complete(it.getDescription().name()));
    listen();
    pump(inside, packet -> forward(outside, packet, server));
  }

  /** From now on its datagrams come from a new port, and the old one is closed. */
  public void move() throws IOException {
    DatagramSocket old = outside;
    outside = new DatagramSocket(ANY_PORT);
    old.close();
    listen();
  }

  private void listen() {
    pump(
        outside,
        packet -> {
          wire.add(Arrays.copyOf(packet.getData(), packet.getLength()));
          forward(inside, packet, connector.getAddress());
        });
  }

  /** Takes over the port of a device that is then cut off, as a NAT may hand one on. */
  public void takePortOf(DtlsDevice other) throws IOException {
    SocketAddress port = other.outside.getLocalSocketAddress();
    other.move();
    outside.close();
    outside = new DatagramSocket(port);
    listen();
  }

  /** Sends a datagram from its address, as anyone on its path could. */
  public void sendOutsideSession(byte[] datagram) {
    forward(outside, new DatagramPacket(datagram, datagram.length), server);
  }

  /** Its next message begins with a handshake, in which it offers to resume if it can. */
  public void shakeHandsAgain() {
    connector.forceResumeAllSessions();
  }

  public DTLSSession session() {
    return connector.getSessionByAddress(gateway());
  }

  private InetSocketAddress gateway() {
    return (InetSocketAddress) inside.getLocalSocketAddress();
  }

  /** Sends bytes as they are. A device does either this, or CoAP through Californium. */
  public void sendRaw(byte[] message) throws IOException {
    connector.start();
    connector.send(RawData.outbound(message, new AddressEndpointContext(gateway()), null, false));
  }

  public byte[] exchangeRaw(byte[] message) throws IOException, InterruptedException {
    sendRaw(message);
    return nextRaw();
  }

  public byte[] nextRaw() throws InterruptedException {
    return Objects.requireNonNull(
        messages.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS), "No reply");
  }

  /** Its own CoAP server, whose endpoint also sends its requests. */
  public CoapServer coap() {
    if (coap == null) {
      coap = new CoapServer(settings);
      coap.addEndpoint(
          new CoapEndpoint.Builder().setConfiguration(settings).setConnector(connector).build());
      coap.start();
    }
    return coap;
  }

  public CoapClient client(String path) {
    return new CoapClient("coaps://127.0.0.1:" + inside.getLocalPort() + path)
        .setEndpoint(coap().getEndpoints().get(0))
        .setTimeout(PATIENCE.toMillis());
  }

  public Response send(CoAP.Code method, String path, String payload)
      throws IOException, ConnectorException {
    CoapResponse response = client(path).advanced(new Request(method).setPayload(payload));
    return Objects.requireNonNull(response, "No response").advanced();
  }

  private static void forward(DatagramSocket from, DatagramPacket packet, SocketAddress to) {
    try {
      packet.setSocketAddress(to);
      from.send(packet);
    } catch (IOException e) {
      // It is lost, as at a NAT that has just dropped its mapping.
    }
  }

  private static void pump(DatagramSocket socket, Consumer<DatagramPacket> each) {
    Thread thread =
        new Thread(
            () -> {
              try {
                while (true) {
                  DatagramPacket packet = new DatagramPacket(new byte[2048], 2048);
                  socket.receive(packet);
                  each.accept(packet);
                }
              } catch (IOException closed) {
                // The device has moved, or ended.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  /** Without a word to the server. */
  @Override
  public void close() {
    inside.close();
    outside.close();
    if (coap != null) {
      coap.destroy();
    }
    connector.destroy();
  }
}
