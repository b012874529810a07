package org.ubipri.prisec.cli.client;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;

/** Hands a request's responses from Californium's threads to the command's. */
final class ResponseQueue implements CoapHandler {
  /** Notifications beyond these wait in the socket while the reader of our output is slow. */
  private static final int CAPACITY = 1024;

  private final BlockingQueue<Optional<Response>> arrived = new LinkedBlockingQueue<>(CAPACITY);
  private final Request request;
  private final AtomicInteger blocks = new AtomicInteger();
  private volatile long waitingSince;

  ResponseQueue(Request request) {
    this.request = request;
    // Each block inherits the request's observers.
    request.addMessageObserver(
        new MessageObserverAdapter() {
          @Override
          public void onReadyToSend() {
            if (blocks.getAndIncrement() > 0) {
              waitingSince = System.nanoTime();
            }
          }
        });
  }

  /** Waits for the next response; each block has the whole timeout, if there is one. */
  Response next(@Nullable Duration timeout) throws InterruptedException {
    Optional<Response> next = timeout == null ? arrived.take() : null;
    waitingSince = System.nanoTime();
    while (next == null && timeout != null) {
      long left = timeout.toNanos() - (System.nanoTime() - waitingSince);
      if (left <= 0) {
        break;
      }
      next = arrived.poll(left, TimeUnit.NANOSECONDS);
    }
    if (next != null && next.isPresent()) {
      return next.get();
    }
    Throwable error =
        request.getSendError() != null ? request.getSendError() : request.getOnResponseError();
    if (error instanceof PrisecException known) {
      throw known;
    }
    InetSocketAddress peer = request.getDestinationContext().getPeerAddress();
    String server = peer.getHostString() + ":" + peer.getPort();
    if (error != null) {
      throw new UnavailableException(
          "The exchange with " + server + " failed: " + error.getMessage(), error);
    }
    // A request that goes in blocks is never marked as sent, but takes the id of its first block.
    String outcome =
        request.hasMID() ? "The request may or may not have run." : "Is the server running?";
    throw new UnavailableException(
        (request.isRejected()
                ? server + " rejected the request. "
                : "No protected answer came from " + server + ". ")
            + outcome);
  }

  @Override
  public void onLoad(CoapResponse response) {
    put(Optional.of(response.advanced()));
  }

  @Override
  public void onError() {
    put(Optional.empty());
  }

  private void put(Optional<Response> outcome) {
    try {
      arrived.put(outcome);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }
}
