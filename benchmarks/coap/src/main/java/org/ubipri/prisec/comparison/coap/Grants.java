package org.ubipri.prisec.comparison.coap;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/** PRISEC under grants, through its public API and with the default policy. */
final class Grants implements Contender {
  /** In place of a cipher's name: devices offer all that they have, and PRISEC selects. */
  static final String SELECTED = "selected";

  /** The lowest floor, so that the cipher's key is as long as the peers'. */
  private static final AccessContext ACCESS =
      AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);

  private final Supplier<Connector> connectors;
  private final Prisec prisec;
  private final Offer offer;
  private final Configuration settings = Contender.settings();
  private final Enrolments enrolments = new Enrolments();
  private final Map<Endpoint, PrisecClient> clients = new HashMap<>();
  private final LongAdder issued = new LongAdder();
  private final LongAdder refused = new LongAdder();

  /** Devices offer only the cipher of that name, unless it is {@link #SELECTED}. */
  Grants(Supplier<Connector> connectors, NativeMode mode, String cipher) {
    this.connectors = connectors;
    this.prisec = Prisec.builder().nativeMode(mode).build();
    Offer own = prisec.offer().withMessageBytes(Echo.PAYLOAD_BYTES);
    this.offer = cipher.equals(SELECTED) ? own : own.withCiphersNamed(cipher);
  }

  /** As it comes: with the native library, and the cipher that it selects on this machine. */
  Grants(Supplier<Connector> connectors) {
    this(connectors, NativeMode.REQUIRED, SELECTED);
  }

  Cipher cipher() {
    return prisec.selectFor(ACCESS, offer).cipher();
  }

  String cipherLabel() {
    return cipher() + (offer.ciphers().size() > 1 ? " (selected)" : "");
  }

  String backend() {
    return prisec.backendFor(cipher(), Echo.PAYLOAD_BYTES);
  }

  long issued() {
    return issued.sum();
  }

  long refused() {
    return refused.sum();
  }

  @Override
  public String name() {
    return "PRISEC, " + cipherLabel();
  }

  @Override
  public Endpoint newServer() {
    ProtectionListener counter =
        new ProtectionListener() {
          @Override
          public void granted(String device, Decision decision) {
            issued.increment();
          }

          @Override
          public void refused(Refusal refusal) {
            refused.increment();
          }
        };
    return PrisecServer.builder(prisec, enrolments, enrolments::accessOf)
        .listener(counter)
        // A wire in memory has only one thread.
        .keyExchangeExecutor(Runnable::run)
        .build()
        .endpoint(transport());
  }

  @Override
  public Endpoint newClient(InetSocketAddress server) {
    PrisecClient client =
        PrisecClient.builder(prisec, enrolments.enrol(ACCESS))
            .offer(offer)
            .transport(transport())
            .build();
    clients.put(client.endpoint(), client);
    return client.endpoint();
  }

  @Override
  public void close(Endpoint client) {
    Objects.requireNonNull(clients.remove(client)).close();
  }

  private Transport transport() {
    return Transport.of(connectors.get()).withConfiguration(settings);
  }
}
