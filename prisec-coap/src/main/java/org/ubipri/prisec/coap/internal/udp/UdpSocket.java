package org.ubipri.prisec.coap.internal.udp;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.elements.RawData;
import org.jspecify.annotations.Nullable;

/** One bound socket. Whoever has a datagram writes it, so that none waits for another thread. */
final class UdpSocket {
  private final UdpSockets owner;
  private final DatagramChannel channel;
  private final SelectionKey key;
  private final boolean wildcard;
  private final int maxUnsent;

  /** What the kernel had no room for, as when a fleet is notified over a slow link. */
  private final Queue<RawData> unsent = new ConcurrentLinkedQueue<>();

  private final AtomicInteger unsentCount = new AtomicInteger();

  /** Knows which socket heard it, and travels to the reply in place of the plain address. */
  private static final class PeerAddress extends InetSocketAddress {
    private static final long serialVersionUID = 1;

    private final transient @Nullable UdpSocket heardBy;

    PeerAddress(InetSocketAddress peer, UdpSocket heardBy) {
      super(peer.getAddress(), peer.getPort());
      this.heardBy = heardBy;
    }
  }

  UdpSocket(UdpSockets owner, DatagramChannel channel, Selector selector, int maxUnsent)
      throws IOException {
    this.owner = owner;
    this.channel = channel;
    this.maxUnsent = maxUnsent;
    this.wildcard = channel.socket().getLocalAddress().isAnyLocalAddress();
    this.key = channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
  }

  /** The one of the owner's sockets on which a peer was heard, if it is still open. */
  static @Nullable UdpSocket thatHeard(InetSocketAddress peer, UdpSockets owner) {
    UdpSocket socket = peer instanceof PeerAddress it ? it.heardBy : null;
    return socket != null && socket.owner.equals(owner) && socket.channel.isOpen() ? socket : null;
  }

  InetSocketAddress heard(InetSocketAddress peer) {
    return new PeerAddress(peer, this);
  }

  SelectionKey key() {
    return key;
  }

  boolean isWildcard() {
    return wildcard;
  }

  /** Returns the sender, or null if nothing waits. */
  @Nullable InetSocketAddress receive(ByteBuffer buffer) throws IOException {
    return (InetSocketAddress) channel.receive(buffer);
  }

  void send(RawData datagram) {
    if (unsentCount.get() == 0 && write(datagram)) {
      return;
    }
    if (unsentCount.incrementAndGet() > maxUnsent) {
      unsentCount.decrementAndGet();
      datagram.onError(new InterruptedIOException("Too many datagrams wait to be sent."));
      return;
    }
    unsent.add(datagram);
    try {
      key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE).selector().wakeup();
    } catch (CancelledKeyException closed) {
      failUnsent();
    }
  }

  /** For the reader, when the kernel has room again. */
  void flush() {
    key.interestOps(SelectionKey.OP_READ);
    for (RawData next; (next = unsent.peek()) != null; ) {
      if (!write(next)) {
        key.interestOps(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
        return;
      }
      unsent.poll();
      unsentCount.decrementAndGet();
    }
  }

  /** Returns false if it must be tried again. */
  private boolean write(RawData datagram) {
    try {
      if (channel.send(ByteBuffer.wrap(datagram.getBytes()), datagram.getInetSocketAddress())
          == 0) {
        return false;
      }
    } catch (IOException e) {
      datagram.onError(e);
      return true;
    } catch (UnsupportedAddressTypeException e) {
      datagram.onError(new IOException("An IPv4 socket cannot reach an IPv6 address.", e));
      return true;
    }
    datagram.onSent();
    return true;
  }

  void close() {
    UdpSockets.close(channel);
    failUnsent();
  }

  private void failUnsent() {
    for (RawData next; (next = unsent.poll()) != null; ) {
      next.onError(new ClosedChannelException());
    }
  }
}
