package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.security.cert.CertificateParsingException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One HTTP/1.1 connection, which carries one call at a time. It lives on the loop. */
final class HttpConnection extends ChannelInboundHandlerAdapter {

  private static final int MAX_HEAD_BYTES = 64 << 10;
  private static final int MAX_INTERIM_RESPONSES = 16;
  private static final int SWITCHING_PROTOCOLS = 101;
  private static final Pattern KEEP_ALIVE = Pattern.compile("(?i)\\btimeout=(\\d{1,6})\\b");

  private final Channel channel = new NioSocketChannel();
  private final IdleConnections pool;
  private @Nullable HttpCall call;
  private boolean used;
  private boolean written;
  private boolean inInterim;
  private int interimResponses;
  private boolean persists;
  private boolean ended;
  private long idleSince;
  private long promisedNanos;

  /** Opens a socket, which is yet to be connected. */
  HttpConnection(UpstreamLoop loop, IdleConnections pool) {
    this.pool = pool;
    // The call has the deadline.
    channel.config().setConnectTimeoutMillis(0);
    // A server may answer and close before it has read the whole request.
    channel.config().setAutoClose(false);
    channel.pipeline().addLast(new HttpRequestEncoder(), new ResponseReader(), this);
    pool.opened();
    channel.closeFuture().addListener(done -> pool.closed(this));
    var unused = loop.events().register(channel);
  }

  /** Tells {@code then} of a failure, or null once a request can be written. */
  void connect(
      InetSocketAddress address,
      @Nullable UpstreamTls tls,
      Executor workers,
      Consumer<@Nullable Throwable> then) {
    channel
        .connect(address)
        .addListener(
            connected -> {
              if (tls == null || !connected.isSuccess()) {
                then.accept(connected.cause());
                return;
              }
              try {
                secure(tls, workers, then);
              } catch (RuntimeException e) {
                then.accept(e);
              }
            });
  }

  private void secure(UpstreamTls tls, Executor workers, Consumer<@Nullable Throwable> then) {
    SslHandler handler = new SslHandler(tls.newEngine(), workers);
    handler.setHandshakeTimeoutMillis(0);
    channel.pipeline().addFirst(handler);
    handler
        .handshakeFuture()
        .addListener(
            shaken -> {
              Throwable failure = shaken.cause();
              try {
                if (failure == null) {
                  tls.checkName(handler.engine().getSession());
                }
              } catch (SSLException | CertificateParsingException e) {
                failure = e;
              }
              then.accept(failure);
            });
  }

  void send(HttpCall next, FullHttpRequest request) {
    call = next;
    written = false;
    interimResponses = 0;
    channel.writeAndFlush(request).addListener(done -> written = done.isSuccess());
  }

  /** Whether it has carried a response. */
  boolean isUsed() {
    return used;
  }

  boolean isOpen() {
    return channel.isActive();
  }

  long idleNanos(long now) {
    return now - idleSince;
  }

  /** Whether at most half has passed of that time, and of any that the server has named. */
  boolean isFitWithin(long nanos, long now) {
    return isOpen() && idleNanos(now) < Math.min(nanos, promisedNanos) / 2;
  }

  void setReading(boolean reading) {
    channel.config().setAutoRead(reading);
  }

  void close() {
    call = null;
    ended = false;
    var unused = channel.close();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
    try {
      if (call != null) {
        read((HttpObject) message, call);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  private void read(HttpObject part, HttpCall current) throws IOException {
    if (part.decoderResult().isFailure()) {
      throw new ProtocolException();
    }
    if (part instanceof HttpResponse head) {
      int status = head.status().code();
      inInterim = status / 100 == 1;
      if (status == SWITCHING_PROTOCOLS
          || (inInterim && ++interimResponses > MAX_INTERIM_RESPONSES)) {
        throw new ProtocolException();
      } else if (!inInterim) {
        notePersistence(head);
        current.begin(head);
      }
    }
    if (part instanceof HttpContent content && !inInterim) {
      if (content.content().isReadable()) {
        current.take(content.content().nioBuffer());
      }
      // A body may end with its connection, but not because the gateway stops.
      if (part instanceof LastHttpContent
          && call != null
          && !channel.eventLoop().isShuttingDown()) {
        call = null;
        ended = true;
        used = true;
        current.end();
      }
    }
  }

  private void notePersistence(HttpResponse head) {
    persists = head.protocolVersion().equals(HttpVersion.HTTP_1_1) && HttpUtil.isKeepAlive(head);
    String hint = head.headers().get("Keep-Alive");
    Matcher timeout = hint == null ? null : KEEP_ALIVE.matcher(hint);
    promisedNanos =
        timeout != null && timeout.find()
            ? TimeUnit.SECONDS.toNanos(Long.parseLong(timeout.group(1)))
            : Long.MAX_VALUE;
  }

  /** Only here is it known that nothing followed the response, which the next call would get. */
  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (!ended) {
      return;
    }
    ended = false;
    if (persists && written && isOpen()) {
      idleSince = System.nanoTime();
      setReading(true);
      pool.add(this);
    } else {
      close();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslCloseCompletionEvent) {
      var unused = channel.close();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (call != null) {
      breakOff(new EOFException());
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    breakOff(
        cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause);
  }

  private void breakOff(Throwable cause) {
    HttpCall broken = call;
    close();
    if (broken != null) {
      broken.broke(cause);
    }
  }

  private final class ResponseReader extends HttpResponseDecoder {
    ResponseReader() {
      super(
          new HttpDecoderConfig()
              .setMaxHeaderSize(MAX_HEAD_BYTES)
              .setMaxChunkSize(MAX_HEAD_BYTES)
              // Small servers end their lines with a bare line feed, which RFC 9112 lets us take.
              .setStrictLineParsing(false));
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf bytes, List<Object> out)
        throws Exception {
      if (call != null) {
        super.decode(context, bytes, out);
      } else {
        // Nobody asked, as with a 408 before a server closes.
        bytes.skipBytes(bytes.readableBytes());
        close();
      }
    }
  }
}
