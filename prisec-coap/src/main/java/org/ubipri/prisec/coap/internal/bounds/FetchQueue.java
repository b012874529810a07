package org.ubipri.prisec.coap.internal.bounds;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.RawData;

/**
 * Where a datagram waits, without a thread, while the store fetches its device. It then enters the
 * stack afresh.
 */
public final class FetchQueue {
  /** The parsed request and its callback. */
  private static final int OVERHEAD_BYTES = 1024;

  private static final class Returning extends AddressEndpointContext {
    Returning(InetSocketAddress source) {
      super(source);
    }
  }

  private final BoundedConnector intake;
  private final LongSupplier maxBytes;
  private final AtomicLong bytes = new AtomicLong();

  public FetchQueue(BoundedConnector intake, LongSupplier maxBytes) {
    this.intake = intake;
    this.maxBytes = maxBytes;
  }

  public static boolean hasWaited(Request request) {
    return request.getSourceContext() instanceof Returning;
  }

  /** Drops the request if too many wait, which its sender's retransmission mends. */
  public void hold(Request request, CompletionStage<?> fetch, Consumer<Throwable> onFailure) {
    byte[] datagram = request.getBytes();
    int size = OVERHEAD_BYTES + 2 * datagram.length;
    if (bytes.addAndGet(size) > maxBytes.getAsLong()) {
      bytes.addAndGet(-size);
      return;
    }
    var unused =
        fetch.whenComplete(
            (done, failure) -> {
              bytes.addAndGet(-size);
              if (failure != null) {
                onFailure.accept(failure);
              } else {
                intake.readmit(
                    RawData.inbound(
                        datagram,
                        new Returning(request.getSourceContext().getPeerAddress()),
                        false,
                        request.getNanoTimestamp(),
                        intake.getAddress()));
              }
            });
  }
}
