package org.ubipri.prisec.coap.commands;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapObserveRelation;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.internal.commands.CommandFile.Entry;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * One thread's calls to {@code /commands}. Another thread can hang up, which ends any wait with a
 * {@link CancellationException}. An interrupt would also reach the handler and the file's channel.
 */
final class GatewayLine {
  private static final int MAX_COMMAND_BYTES = 1 << 16;

  private final String uri;
  private final CoapClient coap;
  private boolean hungUp;

  GatewayLine(PrisecClient client, String gateway) {
    this.uri = originOf(gateway) + "/commands";
    this.coap = client.coapClient(uri);
  }

  private static String originOf(String gateway) {
    String problem = "Give the gateway as coap://HOST or coap://HOST:PORT, and with nothing more.";
    try {
      URI parsed = new URI(gateway);
      String origin = "coap://" + parsed.getRawAuthority();
      if (!gateway.equals(origin) && !gateway.equals(origin + "/")) {
        throw new InvalidInputException(problem);
      }
      return origin;
    } catch (URISyntaxException e) {
      throw new InvalidInputException(problem, e);
    }
  }

  Replies observe() {
    Request request = Request.newGet().setURI(uri).setObserve();
    request.setMaxResourceBodySize(MAX_COMMAND_BYTES);
    Replies replies = new Replies(request);
    replies.relation = coap.observe(request, replies);
    return replies;
  }

  Response report(Entry entry) throws IOException {
    String path = "/" + HexFormat.of().toHexDigits(entry.id());
    Request request = Request.newPost().setURI(uri + path + (entry.succeeded() ? "" : "?failed"));
    request.setPayload(entry.payload()).getOptions().setContentFormat(entry.format());
    try (Replies replies = new Replies(request)) {
      coap.advanced(replies, PrisecClient.repeatable(request));
      return replies.next();
    }
  }

  void pause(Duration time) {
    await(() -> false, time.toNanos());
  }

  private synchronized void await(BooleanSupplier done, long nanos) {
    long start = System.nanoTime();
    try {
      for (long left = nanos; left > 0 && !hungUp && !done.getAsBoolean(); ) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
        left = nanos - (System.nanoTime() - start);
      }
    } catch (InterruptedException e) {
      hungUp = true;
    }
    if (hungUp) {
      throw new CancellationException();
    }
  }

  synchronized void hangUp() {
    hungUp = true;
    notifyAll();
  }

  void close() {
    coap.shutdown();
  }

  /** A request's newest response. An older one that has not been taken is out of date. */
  final class Replies implements CoapHandler, AutoCloseable {
    private final Request request;
    private @Nullable CoapObserveRelation relation;
    private @Nullable Response newest;
    private boolean failed;

    private Replies(Request request) {
      this.request = request;
    }

    Response next() throws IOException {
      synchronized (GatewayLine.this) {
        await(() -> newest != null || failed, Long.MAX_VALUE);
        Response taken = newest;
        newest = null;
        if (taken == null) {
          Throwable cause = request.getSendError();
          throw new IOException(cause == null ? "No response came." : cause.getMessage(), cause);
        }
        return taken;
      }
    }

    @Override
    public void onLoad(CoapResponse response) {
      synchronized (GatewayLine.this) {
        newest = response.advanced();
        GatewayLine.this.notifyAll();
      }
    }

    @Override
    public void onError() {
      synchronized (GatewayLine.this) {
        failed = true;
        GatewayLine.this.notifyAll();
      }
    }

    /** A GET that ends the observation would have the gateway deliver a command to nobody. */
    @Override
    public void close() {
      if (relation != null) {
        relation.reactiveCancel();
      } else if (request.getResponse() == null) {
        request.cancel();
      }
    }
  }
}
