package org.ubipri.prisec.gateway.listeners.dtls;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.elements.util.LimitedRunnable;
import org.eclipse.californium.scandium.DTLSConnector;
import org.eclipse.californium.scandium.config.DtlsConnectorConfig;
import org.eclipse.californium.scandium.dtls.ClientHello;
import org.eclipse.californium.scandium.dtls.Connection;
import org.eclipse.californium.scandium.dtls.ConnectionId;
import org.eclipse.californium.scandium.dtls.HandshakeException;
import org.eclipse.californium.scandium.dtls.HandshakeMessage;
import org.eclipse.californium.scandium.dtls.Handshaker;
import org.eclipse.californium.scandium.dtls.ReadWriteLockConnectionStore;
import org.eclipse.californium.scandium.dtls.Record;
import org.jspecify.annotations.Nullable;

/** Scandium's connector, which drops a handshake's datagrams while too many of them wait. */
// The interface that it implements for saving connections is deprecated.
@SuppressWarnings("deprecation")
final class DtlsSocket extends DTLSConnector {
  /** At a millisecond each, more would have been retransmitted by their turn. */
  static final int MAX_WAITING = 512;

  /** No message of a handshake with a pre-shared key comes near it. */
  static final int MAX_HANDSHAKE_BYTES = 2048;

  private final ReadWriteLockConnectionStore connections;
  private final Handshakes handshakes;
  private final DtlsThreads threads;
  private final AtomicInteger waitingRecords = new AtomicInteger();

  DtlsSocket(
      DtlsConnectorConfig config,
      ReadWriteLockConnectionStore connections,
      Handshakes handshakes,
      DtlsThreads threads) {
    super(config, connections);
    this.connections = connections;
    this.handshakes = handshakes;
    this.threads = threads;
    setExecutor(threads);
  }

  @Override
  protected void processRecords(
      List<Record> records, InetSocketAddress peer, @Nullable InetSocketAddress router) {
    Record first = records.get(0);
    Runnable process = () -> super.processRecords(records, peer, router);
    if (first.isNewClientHello()) {
      if (records.size() == 1 && hasRoomForHello(first, peer)) {
        threads.read(true, process);
      }
      return;
    }
    ConnectionId id = first.getConnectionId();
    Connection connection = id == null ? connections.get(peer) : connections.get(id);
    if (connection == null) {
      return;
    } else if (connection.hasEstablishedDtlsContext()) {
      threads.read(false, process);
    } else if (records.stream().allMatch(it -> it.getFragmentLength() <= MAX_HANDSHAKE_BYTES)
        && waitingRecords.get() < MAX_WAITING
        && handshakes.takes(connection, records.size())) {
      threads.read(true, process);
    }
  }

  /**
   * Handshakes that have begun keep half of the room, and a network that has many open gets a
   * quarter. A request for a cookie takes none, so a balancer's check is answered in a flood too.
   */
  private boolean hasRoomForHello(Record hello, InetSocketAddress peer) {
    if (hello.getFragmentLength() > MAX_HANDSHAKE_BYTES) {
      return false;
    }
    int room = handshakes.isCrowding(peer) ? MAX_WAITING / 4 : MAX_WAITING / 2;
    try {
      return threads.waitingHandshakes() < room
          || (HandshakeMessage.fromByteArray(hello.getFragmentBytes()) instanceof ClientHello it
              && !it.hasCookie());
    } catch (HandshakeException | IllegalArgumentException malformed) {
      return false;
    }
  }

  @Override
  protected boolean executeInbound(Executor executor, InetSocketAddress peer, LimitedRunnable job) {
    if (executor instanceof DtlsThreads) {
      // It checks or makes a cookie, which costs no more than a record.
      return super.executeInbound(Runnable::run, peer, job);
    } else if (!threads.isAtHandshake()) {
      return super.executeInbound(executor, peer, job);
    }
    Executor counting =
        task -> {
          executor.execute(
              () -> {
                waitingRecords.decrementAndGet();
                task.run();
              });
          waitingRecords.incrementAndGet();
        };
    return super.executeInbound(counting, peer, job);
  }

  /** Drops a connection after what it has to do, and tells the device if it has a session. */
  void end(Connection connection) {
    // So that the address cannot pass to another connection meanwhile.
    connections.readLock().lock();
    try {
      InetSocketAddress address = connection.getPeerAddress();
      if (address != null && isAt(address, connection)) {
        close(address);
      }
      connection.getExecutor().execute(() -> drop(connection));
    } catch (RejectedExecutionException alreadyDropped) {
      // Its end has been reported.
    } finally {
      connections.readLock().unlock();
    }
  }

  @SuppressWarnings("ReferenceEquality") // Its equals compares their state.
  private boolean isAt(InetSocketAddress address, Connection connection) {
    return connections.get(address) == connection;
  }

  /** Only from the connection's own executor. */
  void drop(Connection connection) {
    Handshaker handshaker = connection.getOngoingHandshake();
    if (connections.remove(connection, true) && handshaker != null) {
      // Or its timer would keep it in memory for a minute.
      handshaker.handshakeCompleted();
    }
  }
}
