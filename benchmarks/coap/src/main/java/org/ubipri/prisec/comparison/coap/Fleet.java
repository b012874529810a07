package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.Connector;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.selection.Offer;

/** Devices that were imported into a gateway's store, with their side of each context. */
final class Fleet {
  private static final int VISITORS = 4;

  private final Prisec prisec = Prisec.builder().nativeMode(NativeMode.REQUIRED).build();
  private final Offer offer = prisec.offer().withMessageBytes(Echo.PAYLOAD_BYTES);
  private final List<MemoryContext> contexts = new ArrayList<>();

  /** Takes the secrets straight from the store, since an export each would mostly time the disk. */
  Fleet(Store store) {
    this(store, device -> true);
  }

  Fleet(Store store, Predicate<Device> wanted) {
    for (List<Device> page : store.devices().pages(null)) {
      take(store, page.stream().filter(wanted).toList());
    }
  }

  private void take(Store store, List<Device> devices) {
    store
        .database()
        .change(
            () -> {
              Vault vault = store.keys().vault();
              List<Device> exported = new ArrayList<>();
              for (Device device : devices) {
                Credentials credentials = device.baseContext(vault);
                contexts.add(new MemoryContext(credentials));
                exported.add(
                    device.with(
                        OscoreCredential.seal(
                            vault,
                            device.id(),
                            credentials,
                            Credential.State.EXPORTED,
                            device.credential().since())));
              }
              store.devices().save(exported);
            });
  }

  PrisecClient client(int device, Connector connector) {
    return builder(device, connector).offer(offer).build();
  }

  PrisecClient stockClient(int device, Connector connector) {
    return builder(device, connector).withoutGrants().build();
  }

  private PrisecClient.Builder builder(int device, Connector connector) {
    return PrisecClient.builder(prisec, contexts.get(device))
        .transport(Transport.of(connector).withConfiguration(Contender.settings()));
  }

  /** Has every device get a grant and one echo, each from an address of its own. */
  void visit(InetSocketAddress gateway) throws InterruptedException, ExecutionException {
    ExecutorService threads = Executors.newFixedThreadPool(VISITORS);
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> visitor =
        () -> {
          Inline inline = new Inline();
          for (int device; (device = next.getAndIncrement()) < contexts.size(); ) {
            visit(device, gateway, inline);
          }
          return true;
        };
    try {
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(VISITORS, visitor))) {
        done.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** Runs the client on a {@link Wire} in this thread, and carries its datagrams over a socket. */
  private void visit(int device, InetSocketAddress gateway, Inline inline) throws IOException {
    byte[] own = {127, (byte) (1 + (device >> 16)), (byte) (device >> 8), (byte) device};
    Wire wire = new Wire();
    Connector port = wire.newPort();
    try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getByAddress(own));
        PrisecClient client = client(device, port)) {
      socket.setSoTimeout(60_000);
      client.endpoint().setExecutors(inline, inline);
      client.endpoint().start();
      Request request = Echo.request(new AddressEndpointContext(gateway), device);
      client.endpoint().sendRequest(request);
      while (request.getResponse() == null && request.getSendError() == null) {
        byte[] out = wire.intercept().getBytes();
        socket.send(new DatagramPacket(out, out.length, gateway));
        DatagramPacket in = new DatagramPacket(new byte[512], 512);
        socket.receive(in);
        wire.inject(Arrays.copyOf(in.getData(), in.getLength()), gateway, port.getAddress());
      }
      Echo.requireEchoed(request);
    }
  }
}
