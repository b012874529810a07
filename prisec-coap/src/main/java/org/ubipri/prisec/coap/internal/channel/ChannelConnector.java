package org.ubipri.prisec.coap.internal.channel;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.EndpointContextMatcher;
import org.eclipse.californium.elements.RawData;
import org.eclipse.californium.elements.RawDataChannel;
import org.eclipse.californium.elements.UdpEndpointContextMatcher;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.internal.server.ServedObservations;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.policy.Environment;

/** Shows Californium each of a transport's sessions as a peer whose address never changes. */
public final class ChannelConnector implements Connector {
  private final Map<InetSocketAddress, Channel> open = new ConcurrentHashMap<>();
  private final SecureTransport transport;
  private final Channels channels;
  private final Reporter reporter;
  private final @Nullable Environment environment;
  private final ServedObservations observers;
  private volatile RawDataChannel stack = message -> {};
  private volatile @Nullable Endpoint endpoint;
  private volatile Executor intake = Runnable::run;
  private volatile boolean running;

  public ChannelConnector(
      SecureTransport transport,
      Channels channels,
      Reporter reporter,
      @Nullable Environment environment,
      ServedObservations observers) {
    this.transport = transport;
    this.channels = channels;
    this.reporter = reporter;
    this.environment = environment;
    this.observers = observers;
  }

  /** Call it before the start. {@code executor} takes a message into the endpoint's stack. */
  public void attach(Endpoint served, Executor executor) {
    endpoint = served;
    intake = executor;
  }

  /** A request is a duplicate only if it is a retransmission, and not merely has the same id. */
  public static EndpointContextMatcher matcher() {
    return new UdpEndpointContextMatcher() {
      @Override
      public boolean isToBeSent(EndpointContext earlier, EndpointContext later) {
        return earlier instanceof ChannelArrival first
            && later instanceof ChannelArrival next
            && first.request().equals(next.request());
      }
    };
  }

  Collection<Channel> open() {
    return open.values();
  }

  /** Null once the session has ended. */
  @Nullable Channel channelOf(EndpointContext context) {
    return open.get(context.getPeerAddress());
  }

  @Override
  public void start() throws IOException {
    if (!running) {
      transport.start(this::opened);
      running = true;
    }
  }

  private SecureTransport.Receiver opened(SecureTransport.Session session) {
    Endpoint served = Objects.requireNonNull(endpoint);
    Channel channel = channels.open(session, served, environment);
    open.put(channel.getPeerAddress(), channel);
    // So that a block which comes before its first request ends it at once.
    var unused = channel.verdict();
    reporter.tell(
        it -> {
          it.opened(session.device(), session.suite(), environment);
          it.heard(session.device(), session.address(), served);
        });
    InetSocketAddress local = transport.address();
    return new SecureTransport.Receiver() {
      @Override
      public void receive(byte[] message, long number) {
        long now = ClockUtil.nanoRealtime();
        channel.heard(now);
        RawData data =
            RawData.inbound(message, new ChannelArrival(channel, number), false, now, local);
        intake.execute(() -> stack.receiveData(data));
      }

      @Override
      public void closed() {
        channel.markClosed();
        open.remove(channel.getPeerAddress());
        channels.remove(channel);
        observers.cancelIn(session.device(), channel);
      }
    };
  }

  @Override
  public void send(RawData message) {
    Channel channel = channelOf(message.getEndpointContext());
    if (channel == null) {
      message.onError(
          new ProtectionException(
              Reason.OUTCOME_UNKNOWN, "The session ended. The request may or may not have run."));
    } else {
      message.onContextEstablished(channel);
      channel.transportSession().send(message.getBytes());
      message.onSent();
    }
  }

  @Override
  public void stop() {
    running = false;
    transport.stop();
  }

  @Override
  public void destroy() {
    stop();
  }

  @Override
  public void setRawDataReceiver(RawDataChannel value) {
    stack = value;
  }

  /**
   * An alias is never used again, so a message can only go to the session that it was meant for.
   */
  @Override
  public void setEndpointContextMatcher(EndpointContextMatcher matcher) {}

  @Override
  public InetSocketAddress getAddress() {
    return transport.address();
  }

  @Override
  public String getProtocol() {
    return CoAP.PROTOCOL_DTLS;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public void processDatagram(DatagramPacket datagram) {
    throw new UnsupportedOperationException("Only the transport can verify a datagram");
  }
}
