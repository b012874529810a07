package org.ubipri.prisec.coap.internal.udp;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread and the sockets that it reads. Java cannot learn which of the host's addresses a
 * datagram was sent to, and clients drop a reply from another. So a server on the wildcard address
 * also has a socket on each of them, and whatever still reaches the wildcard makes it look for new
 * ones.
 */
final class SocketReader {
  private static final Logger LOG = LoggerFactory.getLogger(SocketReader.class);

  /** So many datagrams, and then the next socket has its turn. */
  private static final int BATCH = 64;

  private static final long SEARCH_PERIOD = TimeUnit.SECONDS.toNanos(1);
  private static final int STOP_PATIENCE_MILLIS = 1000;

  private record Local(InetAddress address, UdpSocket socket) {}

  private final UdpSockets owner;
  private final Selector selector;
  private final UdpSocket main;
  private final boolean followsAddresses;
  private final ByteBuffer buffer;
  private final Thread thread = new Thread(this::run);

  /** By the address's text, which has the scope that its equals ignores. */
  private final Map<String, Local> locals = new ConcurrentHashMap<>();

  private long searchedAt = System.nanoTime() - SEARCH_PERIOD;

  /** Takes the channel over, even if it fails. */
  SocketReader(UdpSockets owner, DatagramChannel channel, boolean followsAddresses, int maxBytes)
      throws IOException {
    this.owner = owner;
    // One byte more shows that a datagram was cut short.
    this.buffer = ByteBuffer.allocateDirect(maxBytes + 1);
    try {
      this.selector = Selector.open();
    } catch (IOException e) {
      channel.close();
      throw e;
    }
    this.main = register(channel);
    this.followsAddresses = followsAddresses && main.isWildcard();
    if (this.followsAddresses) {
      searchAddresses();
    }
  }

  UdpSocket main() {
    return main;
  }

  void start(String name) {
    thread.setName(name);
    thread.setDaemon(true);
    thread.start();
  }

  private UdpSocket register(DatagramChannel channel) throws IOException {
    UdpSocket socket = new UdpSocket(owner, channel, selector, owner.maxUnsent());
    socket.key().attach(socket);
    return socket;
  }

  private void run() {
    while (selector.isOpen()) {
      try {
        // An interrupt that a resource left behind would make every select return at once.
        boolean unused = Thread.interrupted();
        selector.select();
        for (Iterator<SelectionKey> ready = selector.selectedKeys().iterator(); ready.hasNext(); ) {
          SelectionKey key = ready.next();
          ready.remove();
          serve(key);
        }
      } catch (IOException | RuntimeException | Error e) {
        if (selector.isOpen()) {
          LOG.error("Reading from {} failed", owner, e);
        }
      }
    }
  }

  private void serve(SelectionKey key) throws IOException {
    UdpSocket socket = (UdpSocket) key.attachment();
    if (!key.isValid()) {
      return;
    }
    if (key.isWritable()) {
      socket.flush();
    }
    List<Local> added = List.of();
    if (followsAddresses
        && socket.equals(main)
        && System.nanoTime() - searchedAt >= SEARCH_PERIOD) {
      searchedAt = System.nanoTime();
      added = searchAddresses();
    }
    InetSocketAddress peer;
    for (int i = 0; i < BATCH && (peer = socket.receive(buffer.clear())) != null; i++) {
      // Nothing can be sent to port 0.
      if (buffer.hasRemaining() && peer.getPort() != 0) {
        byte[] bytes = new byte[buffer.flip().remaining()];
        buffer.get(bytes);
        owner.deliver(bytes, likelyReceiver(added, peer, socket).heard(peer));
      }
    }
  }

  /** What reached the wildcard was most likely meant for an address that had no socket yet. */
  private static UdpSocket likelyReceiver(
      List<Local> added, InetSocketAddress peer, UdpSocket otherwise) {
    InetAddress from = peer.getAddress();
    for (Local local : added) {
      if (local.address().getClass() == from.getClass()
          && local.address().isLinkLocalAddress() == from.isLinkLocalAddress()) {
        return local.socket();
      }
    }
    return otherwise;
  }

  /** Has a socket on each of the host's addresses, and returns those that are new. */
  private synchronized List<Local> searchAddresses() {
    Map<String, InetAddress> present = new HashMap<>();
    try {
      NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .forEach(it -> present.put(it.getHostAddress(), it));
    } catch (SocketException e) {
      LOG.debug("Cannot list this host's addresses", e);
      return List.of();
    }
    for (String gone : Set.copyOf(locals.keySet())) {
      if (!present.containsKey(gone)) {
        Objects.requireNonNull(locals.remove(gone)).socket().close();
      }
    }
    List<Local> added = new ArrayList<>();
    present.forEach(
        (name, address) -> {
          try {
            if (selector.isOpen() && !locals.containsKey(name)) {
              Local local = new Local(address, register(owner.openBeside(address)));
              locals.put(name, local);
              added.add(local);
            }
          } catch (IOException e) {
            // Such as an IPv6 address that is not confirmed yet. The next search tries again.
            LOG.debug("Cannot listen on {}", name, e);
          }
        });
    return added;
  }

  /** Returns once the port is free. */
  void stop() {
    synchronized (this) {
      UdpSockets.close(selector);
      main.close();
      locals.values().forEach(it -> it.socket().close());
    }
    try {
      if (!thread.equals(Thread.currentThread())) {
        thread.join(STOP_PATIENCE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
