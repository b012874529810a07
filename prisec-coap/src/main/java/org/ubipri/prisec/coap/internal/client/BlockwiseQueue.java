package org.ubipri.prisec.coap.internal.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.KeyUri;
import org.eclipse.californium.core.network.stack.Layer;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.util.ClockUtil;

/**
 * Has calls to one method and URI wait while one of them transfers blocks. Californium knows a
 * transfer by nothing else, and would cancel one call for the other.
 */
public final class BlockwiseQueue {
  private final Map<KeyUri, Turn> turns = new ConcurrentHashMap<>();
  private final int maxMessageBytes;
  private final long lifetimeNanos;

  public BlockwiseQueue(Configuration config) {
    this.maxMessageBytes = config.get(CoapConfig.MAX_MESSAGE_SIZE);
    this.lifetimeNanos = config.get(CoapConfig.BLOCKWISE_STATUS_LIFETIME, TimeUnit.NANOSECONDS);
  }

  /** The layer that holds requests back. */
  public Layer aboveBlockwise() {
    return new AbstractLayer() {
      @Override
      public void sendRequest(Exchange exchange, Request request) {
        boolean inBlocks = request.getPayloadSize() > maxMessageBytes;
        if (isFree(exchange, inBlocks)
            || takeOrWait(exchange, inBlocks, () -> sendRequest(exchange, request))) {
          super.sendRequest(exchange, request);
        }
      }
    };
  }

  /** The layer that holds back the responses to requests that had already left. */
  public Layer belowBlockwise() {
    return new AbstractLayer() {
      @Override
      public void receiveResponse(Exchange exchange, Response response) {
        BlockOption block = response.getOptions().getBlock2();
        boolean inBlocks = block != null && block.isM();
        if (isFree(exchange, inBlocks)
            || takeOrWait(exchange, inBlocks, () -> receiveResponse(exchange, response))) {
          super.receiveResponse(exchange, response);
        }
      }
    };
  }

  /** An observation has no end at which to pass its turn on, and a ping has no URI. */
  private boolean isFree(Exchange exchange, boolean inBlocks) {
    Request request = exchange.getRequest();
    return (!inBlocks && turns.isEmpty())
        || request.getCode() == null
        || request.getOptions().hasObserve();
  }

  /** Returns whether the call may go on now. If not, {@code again} runs when the turn has ended. */
  private boolean takeOrWait(Exchange exchange, boolean inBlocks, Runnable again) {
    KeyUri key = KeyUri.getKey(exchange);
    ClientCall call = ClientCall.of(exchange.getRequest());
    Turn turn;
    synchronized (this) {
      turn = turns.get(key);
      if (turn != null && !turn.call.equals(call)) {
        turn.waiting.add(() -> resume(exchange, again));
        return false;
      } else if (turn != null) {
        turn.since = ClockUtil.nanoRealtime();
        return true;
      } else if (!inBlocks) {
        return true;
      }
      turn = new Turn(key, call);
      turns.put(key, turn);
    }
    call.request().addMessageObserver(turn);
    if (call.request().isCanceled()) {
      turn.end();
    }
    return true;
  }

  private static void resume(Exchange exchange, Runnable again) {
    exchange.execute(
        () -> {
          if (!exchange.isComplete() && !exchange.getRequest().isCanceled()) {
            again.run();
          }
        });
  }

  /** A request that is acknowledged and never answered does not end by itself. */
  public void tick() {
    long now = ClockUtil.nanoRealtime();
    turns.values().stream().filter(it -> now - it.since > lifetimeNanos).forEach(Turn::end);
  }

  private final class Turn extends MessageObserverAdapter {
    private final KeyUri key;
    private final ClientCall call;
    private volatile long since = ClockUtil.nanoRealtime();
    private final List<Runnable> waiting = new ArrayList<>();

    Turn(KeyUri key, ClientCall call) {
      super(true);
      this.key = key;
      this.call = call;
    }

    @Override
    public void onResponse(Response response) {
      end();
    }

    @Override
    public void onCancel() {
      end();
    }

    @Override
    protected void failed() {
      end();
    }

    private void end() {
      synchronized (BlockwiseQueue.this) {
        if (!turns.remove(key, this)) {
          return;
        }
      }
      waiting.forEach(Runnable::run);
    }
  }
}
