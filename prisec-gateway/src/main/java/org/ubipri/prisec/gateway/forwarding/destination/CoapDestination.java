package org.ubipri.prisec.gateway.forwarding.destination;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.json.JsonPayloads;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/**
 * One CoAP upstream. Both ends know a block-wise transfer by its address and URI, so two devices'
 * blocks would mix if they shared a socket: each exchange has a line to itself.
 */
public final class CoapDestination implements Destination {
  /** A socket has 65,536 message ids for 247 seconds, so a busy line gives way to a new one. */
  private static final int MAX_USES_PER_LINE = 30_000;

  /** A socket and the CoAP stack on it, which either joins blocks or leaves them to a fetch. */
  public record Line(
      Endpoint endpoint, InetSocketAddress upstream, AtomicInteger messages, boolean joins) {}

  /** The line of one exchange, which a long fetch replaces. */
  private static final class HeldLine {
    volatile Line current;

    HeldLine(Line first) {
      current = first;
    }
  }

  private final Upstream.Coap settings;
  private final int maxBodyBytes;
  private final BaseUri base;
  private final UpstreamLoop loop;
  private final HostAddress address;
  private final Configuration configuration;
  private final Configuration withoutBlocks;
  private final Queue<Line> idleJoining = new ArrayDeque<>();
  private final Queue<Line> idleFetching = new ArrayDeque<>();
  private boolean retired;

  public CoapDestination(Upstream.Coap settings, int maxBodyBytes, UpstreamLoop loop) {
    this.settings = settings;
    this.maxBodyBytes = maxBodyBytes;
    this.base = new BaseUri(settings.uri());
    this.loop = loop;
    this.address = new HostAddress(base, loop);
    this.configuration =
        Transport.defaultConfiguration()
            .set(CoapConfig.MAX_RESOURCE_BODY_SIZE, maxBodyBytes)
            .set(CoapConfig.MAX_ACTIVE_PEERS, 2)
            .set(CoapConfig.PEERS_MARK_AND_SWEEP_MESSAGES, 16);
    this.withoutBlocks = new Configuration(configuration).set(CoapConfig.MAX_RESOURCE_BODY_SIZE, 0);
  }

  public Upstream.Coap settings() {
    return settings;
  }

  @Override
  public void requireFit(Sender sender) {
    var unused = base.of(sender);
  }

  @Override
  public Delivery prepare(Request received, List<String> routePath) {
    UriSuffix suffix = suffixOf(received, routePath);
    Request request = converted(received);
    return new Delivery() {
      /** Whose names are in the URL that was asked for. */
      private volatile @Nullable Sender asker;

      @Override
      public CompletableFuture<Response> send(Supplier<Sender> sender) {
        return whole(sender, CoapDestination.this::ask);
      }

      @Override
      public CompletableFuture<Response> deposit(Supplier<Sender> sender) {
        return whole(sender, (next, line) -> FirstBlock.of(line.endpoint(), () -> ask(next, line)));
      }

      private CompletableFuture<Response> whole(
          Supplier<Sender> sender, BiFunction<Request, Line, CompletableFuture<Response>> asking) {
        return over(
            true,
            line -> {
              Sender device = sender.get();
              asker = device;
              return asking.apply(addressed(request, suffix, device, line.current), line.current);
            });
      }

      @Override
      public CompletableFuture<Response> fetch(Supplier<Sender> sender, BodySink sink) {
        return over(
            false,
            line -> {
              Sender device = sender.get();
              asker = device;
              return CoapFetch.start(
                  block -> {
                    Line current = withIdsLeft(line);
                    Request next = addressed(request, suffix, device, current);
                    if (block != null) {
                      next.getOptions().clearETags().setBlock2(block);
                    }
                    return ask(next, current);
                  },
                  sink);
            });
      }

      private CompletableFuture<Response> over(
          boolean joins, Function<HeldLine, CompletableFuture<Response>> exchange) {
        CompletableFuture<Response> result = new CompletableFuture<>();
        Consumer<InetSocketAddress> begin =
            upstream -> {
              if (!result.isDone()) {
                HeldLine line = new HeldLine(open(upstream, joins));
                var unused =
                    result.whenComplete(
                        (reply, error) ->
                            release(
                                line.current,
                                error == null && !(joins && FirstBlock.hasMore(reply))));
                Futures.follow(exchange.apply(line), result);
              }
            };
        loop.run(() -> Futures.failWith(address.get().thenAccept(begin), result));
        CompletableFuture<Response> response =
            Futures.map(
                result, reply -> response(reply, suffix, Objects.requireNonNull(asker), routePath));
        return base.isPersonal() ? Undeliverable.answering(response) : response;
      }
    };
  }

  private Request converted(Request received) {
    return settings.asJson() ? JsonPayloads.converted(received, maxBodyBytes) : received;
  }

  /** Throws a {@link Failure} if it could lead out of the route. */
  public UriSuffix suffixOf(Request request, List<String> routePath) {
    return UriSuffix.of(request.getOptions(), routePath.size(), base);
  }

  /** A long body in small blocks takes more message ids than one socket has. */
  private Line withIdsLeft(HeldLine line) {
    Line old = line.current;
    if (old.messages().get() >= 2 * MAX_USES_PER_LINE) {
      line.current = connect(old.upstream(), old.joins());
      release(old, false);
    }
    return line.current;
  }

  private CompletableFuture<Response> ask(Request request, Line line) {
    CompletableFuture<Response> result = new CompletableFuture<>();
    request.addMessageObserver(
        new MessageObserverAdapter() {
          @Override
          public void onResponse(Response response) {
            result.complete(response);
          }

          @Override
          protected void failed() {
            result.completeExceptionally(
                request.isTimedOut() || request.getSendError() instanceof IOException
                    ? new ConnectException()
                    : new Failure(
                        Failure.Kind.UPSTREAM_FAILED,
                        settings + " refused the message, or its response is broken or too long."));
          }
        });
    var unused =
        result.whenComplete(
            (response, error) -> {
              if (error != null) {
                request.cancel();
              }
            });
    line.endpoint().sendRequest(request);
    return result;
  }

  /** A line for an observation, which the caller must release. Call it on the loop. */
  public CompletableFuture<Line> open() {
    return address.get().thenApply(upstream -> open(upstream, true));
  }

  private Line open(InetSocketAddress upstream, boolean joins) {
    Line reused = takeIdle(upstream, joins);
    return reused != null ? reused : connect(upstream, joins);
  }

  private synchronized @Nullable Line takeIdle(InetSocketAddress upstream, boolean joins) {
    Line line;
    while ((line = idle(joins).poll()) != null && !line.upstream().equals(upstream)) {
      line.endpoint().destroy();
    }
    return line;
  }

  private Queue<Line> idle(boolean joins) {
    return joins ? idleJoining : idleFetching;
  }

  private Line connect(InetSocketAddress upstream, boolean joins) {
    try {
      Endpoint endpoint =
          new CoapEndpoint.Builder()
              .setConfiguration(joins ? configuration : withoutBlocks)
              .setConnector(new UpstreamSocket(loop, upstream))
              .build();
      AtomicInteger messages = new AtomicInteger();
      endpoint.addInterceptor(
          new MessageInterceptorAdapter() {
            @Override
            public void sendRequest(Request request) {
              messages.incrementAndGet();
            }
          });
      endpoint.setExecutors(loop.executor(), loop.executor());
      endpoint.start();
      return new Line(endpoint, upstream, messages, joins);
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  /** Only a line whose exchange ended cleanly is used again. */
  public synchronized void release(Line line, boolean clean) {
    if (clean && !retired && line.messages().get() < MAX_USES_PER_LINE) {
      idle(line.joins()).add(line);
    } else {
      line.endpoint().destroy();
    }
  }

  @Override
  public synchronized void retire() {
    retired = true;
    for (Queue<Line> idle : List.of(idleJoining, idleFetching)) {
      idle.forEach(line -> line.endpoint().destroy());
      idle.clear();
    }
  }

  /** For an observation. Throws {@link Undeliverable} if the sender's names do not fit the URL. */
  public Request request(Request received, UriSuffix suffix, Sender sender, Line line) {
    return addressed(converted(received), suffix, sender, line);
  }

  /** Copies only the options that are the device's to choose. */
  private Request addressed(Request received, UriSuffix suffix, Sender sender, Line line) {
    OptionSet from = received.getOptions();
    Request request = new Request(received.getCode(), CoAP.Type.CON);
    request.setDestinationContext(new AddressEndpointContext(line.upstream()));
    OptionSet to = request.getOptions();
    base.of(sender).address(to, suffix);
    request.setUriIsApplied();
    copyRepresentation(from, to);
    from.getIfMatch().forEach(to::addIfMatch);
    to.setIfNoneMatch(from.hasIfNoneMatch());
    if (from.hasAccept()) {
      to.setAccept(from.getAccept());
    }
    Identity.addTo(to, sender);
    if (request.isIntendedPayload()) {
      request.setPayload(received.getPayload());
    }
    return request;
  }

  public Response response(
      Response upstream, UriSuffix asked, Sender asker, List<String> routePath) {
    OptionSet from = upstream.getOptions();
    Response response = new Response(upstream.getCode());
    copyRepresentation(from, response.getOptions());
    if (from.hasMaxAge()) {
      response.getOptions().setMaxAge(from.getMaxAge());
    }
    if (from.getLocationPathCount() > 0 || from.getLocationQueryCount() > 0) {
      new CreatedLocation(base.of(asker), routePath).fromCoap(from, asked, response.getOptions());
    }
    response.setPayload(upstream.getPayload());
    return response;
  }

  private static void copyRepresentation(OptionSet from, OptionSet to) {
    from.getETags().forEach(to::addETag);
    if (from.hasContentFormat()) {
      to.setContentFormat(from.getContentFormat());
    }
  }
}
