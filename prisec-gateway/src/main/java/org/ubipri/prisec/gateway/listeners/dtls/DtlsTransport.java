package org.ubipri.prisec.gateway.listeners.dtls;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.scandium.ConnectionListener;
import org.eclipse.californium.scandium.config.DtlsConfig;
import org.eclipse.californium.scandium.config.DtlsConnectorConfig;
import org.eclipse.californium.scandium.dtls.Connection;
import org.eclipse.californium.scandium.dtls.InMemoryReadWriteLockConnectionStore;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.Throttle;

/** A DTLS 1.2 server for devices with pre-shared keys, on Scandium. */
public final class DtlsTransport implements SecureTransport {
  private static final int CONNECTION_ID_BYTES = 6;

  /** A handshake that stays unfinished is dropped after 30 seconds. */
  private static final int RETRANSMISSIONS = 3;

  private static final int MAX_WAITING_RECORDS = 8192;
  private static final int MAX_READERS = 8;
  private static final Duration CLOSING_TIME = Duration.ofSeconds(3);

  /**
   * Hears of failed handshakes. Anyone can cause them, so it must be quick and keep bounded state.
   */
  public interface Diary {
    /** {@code identity} is quoted and safe to show, and null if the client has named none. */
    void failed(
        Reason reason,
        @Nullable String device,
        @Nullable String identity,
        InetSocketAddress address,
        String detail);
  }

  private final DtlsThreads threads = new DtlsThreads();
  private final Handshakes handshakes;
  private final DtlsSessions sessions;
  private final HandshakeFailures failures;
  private final Throttle throttle;
  private final Diary diary;
  private final DtlsSocket socket;
  private volatile @Nullable Function<Session, Receiver> opened;

  /** {@code socketBytes} is the size that the kernel is asked to give its buffer. */
  public DtlsTransport(
      InetSocketAddress address,
      int socketBytes,
      DtlsLimits limits,
      KeyHolder.Directory keys,
      Throttle throttle,
      Diary diary) {
    this.handshakes = new Handshakes(limits.handshakes());
    this.sessions = new DtlsSessions(limits.sessions());
    this.failures = new HandshakeFailures(sessions, diary);
    this.throttle = throttle;
    this.diary = diary;
    // Scandium's own bound is never reached. It also limits the handshakes of the last half minute.
    int connections = 2 * (limits.sessions() + limits.handshakes()) + DtlsSocket.MAX_WAITING;
    DtlsConnectorConfig config =
        settings()
            .setAddress(address)
            .set(DtlsConfig.DTLS_RECEIVE_BUFFER_SIZE, socketBytes)
            .set(DtlsConfig.DTLS_MAX_CONNECTIONS, connections)
            .setAdvancedPskStore(new PskLookup(keys, handshakes, failures))
            .setSessionListener(failures)
            .setConnectionListener(new Events())
            .build();
    this.socket = new DtlsSocket(config, new ConnectionTable(connections), handshakes, threads);
    socket.setEndpointContextMatcher(DtlsSession.matcher());
    socket.setRawDataReceiver(
        record -> {
          if (record.getSenderIdentity() instanceof DtlsSession session) {
            session.receive(record);
          }
        });
  }

  private static DtlsConnectorConfig.Builder settings() {
    int readers = Math.min(MAX_READERS, (Runtime.getRuntime().availableProcessors() + 1) / 2);
    return DtlsConnectorConfig.builder(new Configuration(DtlsConfig.DEFINITIONS))
        .set(DtlsConfig.DTLS_ROLE, DtlsConfig.DtlsRole.SERVER_ONLY)
        .set(DtlsConfig.DTLS_CIPHER_SUITES, DtlsSuites.STRONGEST_FIRST)
        .setCipherSuiteSelector(new DtlsSuites())
        .set(DtlsConfig.DTLS_CONNECTION_ID_LENGTH, CONNECTION_ID_BYTES)
        .set(DtlsConfig.DTLS_USE_HELLO_VERIFY_REQUEST, true)
        // No resumption: each session proves the key that the device has now.
        .set(DtlsConfig.DTLS_SERVER_USE_SESSION_ID, false)
        .set(DtlsConfig.DTLS_MAX_RETRANSMISSIONS, RETRANSMISSIONS)
        .set(
            DtlsConfig.DTLS_MAX_FRAGMENTED_HANDSHAKE_MESSAGE_LENGTH, DtlsSocket.MAX_HANDSHAKE_BYTES)
        .set(DtlsConfig.DTLS_MAX_DEFERRED_INBOUND_RECORDS_SIZE, DtlsSocket.MAX_HANDSHAKE_BYTES)
        .set(DtlsConfig.DTLS_MAX_PENDING_INBOUND_JOBS, MAX_WAITING_RECORDS)
        .set(DtlsConfig.DTLS_MAX_PENDING_OUTBOUND_JOBS, MAX_WAITING_RECORDS)
        .set(DtlsConfig.DTLS_RECEIVER_THREAD_COUNT, readers);
  }

  @Override
  public void start(Function<Session, Receiver> taker) throws IOException {
    opened = taker;
    socket.start();
  }

  /**
   * A client that is told begins a new handshake, and does not wait for answers that cannot come.
   */
  @Override
  public void stop() {
    opened = null;
    sessions.all().forEach(DtlsSession::close);
    long deadline = System.nanoTime() + CLOSING_TIME.toNanos();
    while (socket.isRunning() && sessions.size() > 0 && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    }
    socket.destroy();
    threads.shutdown();
  }

  @Override
  public InetSocketAddress address() {
    return socket.getAddress();
  }

  public int sessions() {
    return sessions.size();
  }

  public int handshakes() {
    return handshakes.size();
  }

  private void establish(Connection connection, KeyHolder holder) {
    DtlsSession session = new DtlsSession(socket, connection, holder);
    connection.setEstablishedPeerIdentity(session);
    Function<Session, Receiver> taker = opened;
    if (taker == null) {
      session.close();
    } else if (throttle.delayFor(session.device(), session.address()).isZero()) {
      sessions.add(session).ifPresent(DtlsSession::close);
      session.deliverTo(taker.apply(session));
    } else {
      String why = "It begins a session while it, or its address, sends too much.";
      diary.failed(Reason.RATE_LIMITED, session.device(), null, session.address(), why);
      session.close();
    }
  }

  /** Gets a connection once its client has returned a cookie. */
  private final class ConnectionTable extends InMemoryReadWriteLockConnectionStore {
    ConnectionTable(int capacity) {
      super(capacity, Integer.MAX_VALUE, null, false);
    }

    @Override
    public boolean put(Connection connection) {
      if (!super.put(connection)) {
        return false;
      }
      handshakes.add(connection).ifPresent(this::displace);
      return true;
    }

    private void displace(Handshakes.Attempt attempt) {
      failures.displaced(attempt);
      abandon(attempt);
      socket.end(attempt.connection);
    }
  }

  private static void abandon(Handshakes.Attempt attempt) {
    KeyHolder holder = attempt.end();
    if (holder != null) {
      holder.release();
    }
  }

  /** Scandium calls these on the connection's own executor. */
  private final class Events implements ConnectionListener {
    @Override
    public void onConnectionEstablished(Connection connection) {
      Handshakes.Attempt attempt = handshakes.remove(connection);
      KeyHolder holder = attempt == null ? null : attempt.end();
      if (holder == null) {
        socket.end(connection);
      } else {
        establish(connection, holder);
      }
    }

    @Override
    public void onConnectionRemoved(Connection connection) {
      Handshakes.Attempt attempt = handshakes.remove(connection);
      if (attempt != null) {
        abandon(attempt);
      }
      if (connection.getEstablishedPeerIdentity() instanceof DtlsSession session) {
        sessions.remove(session);
        session.ended();
      }
    }

    @Override
    public boolean onConnectionMacError(Connection connection) {
      Handshakes.Attempt attempt =
          connection.hasEstablishedDtlsContext()
              ? null
              : handshakes.get(connection.getConnectionId());
      if (attempt != null) {
        failures.unproven(attempt);
      }
      return false;
    }

    @Override
    public void beforeExecution(Connection connection) {
      threads.follow(connection);
    }

    /**
     * Scandium keeps a connection that is closed or cannot be reached, so that it can be resumed.
     */
    @Override
    public void afterExecution(Connection connection) {
      threads.follow(connection);
      if (connection.getEstablishedPeerIdentity() instanceof DtlsSession session) {
        if (connection.isClosed()
            || connection.isResumptionRequired()
            || (connection.getPeerAddress() == null && !connection.expectCid())) {
          socket.drop(connection);
        } else if (session.wearsOut()) {
          session.close();
        }
      }
    }

    @Override
    public boolean onConnectionUpdatesSequenceNumbers(Connection connection, boolean writing) {
      return false;
    }

    @Override
    public void updateExecution(Connection connection) {}
  }
}
