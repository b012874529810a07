package org.ubipri.prisec.gateway.forwarding.downloads;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.destination.Destination;
import org.ubipri.prisec.gateway.forwarding.downloads.SharedResponses.Lead;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Sender;

/** One GET on a route. It gets its block from a copy, from another's fetch, or from its own. */
public final class Download {
  /** Blocks of 512 bytes, as for any other response. */
  private static final BlockOption UNASKED = new BlockOption(5, false, 0);

  private static final int LARGEST_SZX = 6;

  /** A response that depends on the device's level, say, can make it wait for several. */
  private static final int MAX_WAITS = 3;

  /** What a body must gain within each timeout to be given another. */
  private static final int PROGRESS_BYTES = 64 << 10;

  /** Below CoAP's EXCHANGE_LIFETIME, after which no device still waits. */
  private static final long LONGEST_FETCH_NANOS = Duration.ofMinutes(4).toNanos();

  private final RouteDownloads route;
  private final Downloads all;
  private final DownloadTarget target;
  private final BlockOption block;
  private final int wholeBytes;
  private final boolean mayShare;
  private final long arrivedAt;
  private volatile DeviceRequest request;
  private volatile @Nullable BodyReceiver own;
  private volatile boolean owedTime;

  /** How things stood as its latest timeout began. */
  private boolean hadBegun;

  private int ownBytes;
  private long routeBytes;

  Download(RouteDownloads route, DownloadTarget target, DeviceRequest request) {
    OptionSet options = request.options();
    BlockOption asked = options.getBlock2();
    this.route = route;
    this.all = route.all;
    this.target = target;
    this.request = request;
    this.block =
        asked == null
            ? UNASKED
            : new BlockOption(Math.min(asked.getSzx(), LARGEST_SZX), false, asked.getNum());
    this.wholeBytes = asked == null ? BodyReceiver.SHORT_BYTES : block.getSize();
    // For CoAP, the device's identity is part of the cache key (RFC 7252, section 5.6).
    this.mayShare =
        route.upstream instanceof Upstream.Http
            && !route.personal
            && options.getIfMatchCount() == 0
            && !options.hasIfNoneMatch();
    this.arrivedAt = all.clock.getAsLong();
    this.routeBytes = route.spilled.get();
    if (block.getNum() > 0) {
      // Some clients repeat the ETag that they were given, and still need the block.
      options.clearETags();
    }
  }

  /** Null unless a copy is held that this device may have. */
  public @Nullable CompletableFuture<Response> fromCopy() {
    ResponseHead head =
        block.getNum() == 0 ? null : all.transfers.resume(request, target, block.getOffset());
    KeptBody body = head == null ? null : all.bodies.use(device(), head.body());
    return head != null && body != null ? blockOf(head, body) : fromShared();
  }

  private @Nullable CompletableFuture<Response> fromShared() {
    ResponseHead head = mayShare ? all.shared.find(target, request.sender()) : null;
    KeptBody body = head == null ? null : all.bodies.use(device(), head.body());
    if (head == null || body == null) {
      return null;
    }
    all.transfers.begin(request, target, head, block.getOffset());
    return blockOf(head, body);
  }

  /** Call it when the route has room. Cancelling the result gives the request up. */
  public CompletableFuture<Response> fetch(Destination.Delivery delivery) {
    CompletableFuture<Response> result = new CompletableFuture<>();
    attempt(delivery, result, 0);
    return result;
  }

  private void attempt(
      Destination.Delivery delivery, CompletableFuture<Response> result, int waits) {
    try {
      CompletableFuture<Response> copy = null;
      if (mayShare && all.shared.hasAny(target.address())) {
        readmit();
        copy = fromShared();
      }
      if (copy != null) {
        Futures.follow(copy, result);
        return;
      }
      Lead lead =
          new Lead(
              target,
              new BodyReceiver(all.bodies, device(), route.spilled),
              new CompletableFuture<>());
      Lead other = mayShare ? all.shared.claim(lead) : null;
      if (other != null
          && waits < MAX_WAITS
          && other.target().equals(target)
          && all.shared.isWorthWaitingFor(other)) {
        await(other, result, () -> attempt(delivery, result, waits + 1));
      } else {
        send(delivery, lead, result);
      }
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  private Sender readmit() {
    DeviceRequest current = request.readmittedTo(route.handler);
    request = current;
    return current.sender();
  }

  /** Waits a while for the head of another's response, and for its body if that can be shared. */
  private void await(Lead other, CompletableFuture<Response> result, Runnable next) {
    long start = all.clock.getAsLong();
    long timeout = route.upstream.timeout().toNanos();
    var unused =
        other
            .receiver()
            .shareable()
            .copy()
            .completeOnTimeout(false, timeout / 4, TimeUnit.NANOSECONDS)
            .thenCompose(
                shareable ->
                    shareable ? other.ended() : CompletableFuture.<Void>completedFuture(null))
            .thenRunAsync(
                () -> {
                  if (!other.receiver().shareable().getNow(false)) {
                    all.shared.waitedInVain(target.address());
                  }
                  owedTime = all.clock.getAsLong() - start > timeout / 20;
                  if (!result.isDone()) {
                    next.run();
                  }
                },
                route.timer);
  }

  private void send(Destination.Delivery delivery, Lead lead, CompletableFuture<Response> result) {
    BodyReceiver receiver = lead.receiver();
    own = receiver;
    var unused =
        result.whenComplete(
            (response, error) -> {
              all.shared.release(lead);
              receiver.close();
            });
    long askedAt = all.clock.getAsLong();
    CompletableFuture<Response> fetched = delivery.fetch(this::readmit, receiver);
    Futures.follow(fetched.thenCompose(response -> received(response, lead, askedAt)), result);
    Futures.cancelIfFailed(result, fetched);
  }

  private CompletableFuture<Response> received(Response response, Lead lead, long askedAt) {
    if (response.getCode() != ResponseCode.CONTENT) {
      return CompletableFuture.completedFuture(response);
    }
    byte[] bytes = lead.receiver().end(response);
    if (bytes == null) {
      return lead.receiver().written().thenCompose(body -> keep(response, body, lead, askedAt));
    } else if (block.getNum() > 0 || bytes.length > wholeBytes) {
      return keep(response, all.bodies.keep(device(), bytes), lead, askedAt);
    }
    response.setPayload(bytes);
    return CompletableFuture.completedFuture(response);
  }

  private CompletableFuture<Response> keep(
      Response response, KeptBody body, Lead lead, long askedAt) {
    CacheRules rules = body.size() > BodyReceiver.SHORT_BYTES ? lead.receiver().rules() : null;
    long maxAge = response.getOptions().getMaxAge();
    if (rules != null) {
      maxAge = Math.min(maxAge, rules.freshFor().toSeconds());
    }
    ResponseHead head = new ResponseHead(response.getOptions(), body, maxAge, askedAt);
    if (rules != null) {
      all.shared.store(lead, request.sender(), rules, head, body);
    }
    boolean held = all.transfers.begin(request, target, head, block.getOffset());
    if (!held && body.id().onDisk() && rules == null) {
      // Each block would have the whole body fetched again.
      throw new Failure(Failure.Kind.ROUTE_BUSY, "Too many downloads are under way for the heap.");
    }
    return blockOf(head, body);
  }

  private CompletableFuture<Response> blockOf(ResponseHead head, KeptBody body) {
    int offset = block.getOffset();
    long now = all.clock.getAsLong();
    if (offset >= body.size()) {
      Response error = new Response(ResponseCode.BAD_OPTION);
      error.setPayload("The body ends after " + body.size() + " bytes");
      return CompletableFuture.completedFuture(error);
    } else if (head.isNamedIn(request.options())) {
      served(body, 0, true);
      return CompletableFuture.completedFuture(head.toResponse(ResponseCode.VALID, now));
    }
    int length = Math.min(block.getSize(), body.size() - offset);
    boolean more = offset + length < body.size();
    return body.read(offset, length)
        .thenApply(
            bytes -> {
              served(body, length, !more);
              Response response = head.toResponse(ResponseCode.CONTENT, now);
              response
                  .getOptions()
                  .setBlock2(block.getSzx(), more, block.getNum())
                  .setSize2(body.size());
              response.setPayload(bytes);
              return response;
            });
  }

  private void served(KeptBody body, int bytes, boolean last) {
    all.bodies.served(device(), body, bytes, last);
    if (last) {
      all.transfers.finish(request, target);
    }
  }

  /**
   * Whether it deserves another timeout: because its body is arriving, because it has queued behind
   * bodies that are, or because it lost time by waiting for one that it could not have.
   */
  public synchronized boolean deservesMoreTime() {
    BodyReceiver receiver = own;
    int ownNow = receiver == null ? 0 : receiver.size();
    long routeNow = route.spilled.get();
    boolean deserves =
        owedTime
            || ownNow - ownBytes >= PROGRESS_BYTES
            || (!hadBegun && routeNow - routeBytes >= PROGRESS_BYTES);
    owedTime = false;
    hadBegun = receiver != null;
    ownBytes = ownNow;
    routeBytes = routeNow;
    return deserves && all.clock.getAsLong() - arrivedAt < LONGEST_FETCH_NANOS;
  }

  private String device() {
    return request.peer().device();
  }
}
