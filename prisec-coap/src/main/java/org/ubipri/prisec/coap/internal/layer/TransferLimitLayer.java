package org.ubipri.prisec.coap.internal.layer;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.KeyUri;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.session.Reporter;

/**
 * Bounds each peer's unfinished block-wise transfers. Californium has one bound for all peers,
 * which a single device could use up. A further upload is refused; a further download displaces the
 * oldest.
 */
final class TransferLimitLayer extends AbstractLayer {
  private static final int MAX_PER_PEER = 64;

  private record Transfer(Response latest, long activeAt) {
    /** Without the message, which would print its plaintext. */
    @Override
    public String toString() {
      return "Transfer[activeAt=" + activeAt + "]";
    }
  }

  /** For each peer, the least recently active first. An inner map is used only inside compute. */
  private final Map<Object, Map<KeyUri, Transfer>> uploads = new ConcurrentHashMap<>();

  private final Map<Object, Map<KeyUri, Transfer>> downloads = new ConcurrentHashMap<>();
  private final Reporter reporter;
  private final long lifetimeNanos;

  TransferLimitLayer(Reporter reporter, long lifetimeNanos) {
    this.reporter = reporter;
    this.lifetimeNanos = lifetimeNanos;
  }

  @Override
  public void receiveRequest(Exchange exchange, Request request) {
    BlockOption block = request.getOptions().getBlock1();
    if (block == null || !block.isM() || hasRoomForUpload(exchange)) {
      super.receiveRequest(exchange, request);
      return;
    }
    String detail = "The device has " + MAX_PER_PEER + " unfinished uploads.";
    Arrival.of(exchange).report(reporter, Reason.TOO_MANY_TRANSFERS, detail);
    super.sendResponse(exchange, new Response(ResponseCode.TOO_MANY_REQUESTS, true));
  }

  @Override
  public void sendResponse(Exchange exchange, Response response) {
    if (exchange.getCurrentRequest().getOptions().hasBlock1()) {
      track(uploads, exchange, response, response.getCode() == ResponseCode.CONTINUE);
    }
    BlockOption block = response.getOptions().getBlock2();
    if (block != null) {
      track(downloads, exchange, response, block.isM());
    }
    super.sendResponse(exchange, response);
  }

  void tick() {
    long now = ClockUtil.nanoRealtime();
    for (Map<Object, Map<KeyUri, Transfer>> byPeer : List.of(uploads, downloads)) {
      for (Object peer : byPeer.keySet()) {
        update(
            byPeer,
            peer,
            open -> open.values().removeIf(it -> now - it.activeAt() > lifetimeNanos));
      }
    }
  }

  private boolean hasRoomForUpload(Exchange exchange) {
    AtomicBoolean room = new AtomicBoolean();
    update(
        uploads,
        Arrival.of(exchange).session().owner(),
        open -> room.set(open.size() < MAX_PER_PEER || open.containsKey(KeyUri.getKey(exchange))));
    return room.get();
  }

  private static void track(
      Map<Object, Map<KeyUri, Transfer>> byPeer,
      Exchange exchange,
      Response response,
      boolean goesOn) {
    KeyUri key = KeyUri.getKey(exchange);
    update(
        byPeer,
        Arrival.of(exchange).session().owner(),
        open -> {
          open.remove(key);
          if (goesOn) {
            open.put(key, new Transfer(response, ClockUtil.nanoRealtime()));
          }
          if (open.size() > MAX_PER_PEER) {
            Iterator<Transfer> oldest = open.values().iterator();
            CachedBlocks.dropTransferOf(oldest.next().latest());
            oldest.remove();
          }
        });
  }

  private static void update(
      Map<Object, Map<KeyUri, Transfer>> byPeer,
      Object peer,
      Consumer<Map<KeyUri, Transfer>> change) {
    byPeer.compute(
        peer,
        (key, known) -> {
          Map<KeyUri, Transfer> open = known == null ? new LinkedHashMap<>() : known;
          change.accept(open);
          return open.isEmpty() ? null : open;
        });
  }
}
