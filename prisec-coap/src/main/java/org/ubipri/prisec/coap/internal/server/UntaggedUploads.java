package org.ubipri.prisec.coap.internal.server;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.bounds.TransferLimitLayer;

/**
 * Keeps apart the uploads that have no Request-Tag, with one {@link UploadLane} for each device,
 * method and URI. The address is no part of the key, since anyone on the path can change it.
 */
final class UntaggedUploads {
  /** Twice a device's unfinished uploads, as a lane outlasts its upload. */
  private static final int LANES_PER_PEER = 128;

  private static final int LANE_BYTES = 1024;

  private record Key(Object owner, Code method, String uri) {
    /** Without the URI, which is plaintext. */
    @Override
    public String toString() {
      return "Key[" + method + "]";
    }
  }

  private final QuotaMap<Key, UploadLane> lanes;
  private final Duration lifetime;

  /** What is left of lanes that were dropped mid-upload: blocks up to this number are late. */
  private final Map<Object, Long> lateUpTo = Collections.synchronizedMap(new WeakHashMap<>());

  UntaggedUploads(Configuration config, LongSupplier bytes) {
    int capacity = config.get(CoapConfig.MAX_ACTIVE_PEERS);
    this.lifetime = TransferLimitLayer.lifetimeIn(config);
    this.lanes =
        new QuotaMap<>(
            new QuotaMap.Limits(LANES_PER_PEER, capacity, bytes, QuotaMap.GIVEN_UP), this::forget);
  }

  /** Whether a request with Block1 is one of several that nothing marks as belonging together. */
  static boolean covers(Request block) {
    BlockOption position = block.getOptions().getBlock1();
    return (position.isM() || position.getNum() > 0)
        && block.getOptions().getOthers(StandardOptionRegistry.REQUEST_TAG).isEmpty();
  }

  /** Gives a block to {@code join}, or the reason why it may not be joined to {@code refuse}. */
  void offer(Request block, VerifiedSource arrival, Runnable join, Consumer<String> refuse) {
    UploadLane lane = laneOf(block, arrival);
    String objection;
    // Blocks are joined in the order in which they were judged, whichever threads bring them.
    synchronized (lane) {
      objection = lane.judge(block, arrival, lateUpTo.getOrDefault(arrival.session(), -1L));
      if (objection == null) {
        join.run();
        return;
      }
    }
    refuse.accept(objection);
  }

  private synchronized UploadLane laneOf(Request block, VerifiedSource arrival) {
    Key key = new Key(arrival.uploader(), block.getCode(), block.getOptions().getUriString());
    UploadLane known = lanes.get(key);
    UploadLane lane = known == null ? new UploadLane() : known;
    lanes.put(arrival.device(), key, lane, LANE_BYTES + 2L * key.uri.length());
    return lane;
  }

  private void forget(UploadLane lane) {
    VerifiedSource latest = lane.latestIfUnfinished();
    if (latest != null) {
      lateUpTo.merge(latest.session(), latest.number(), Math::max);
    }
  }

  synchronized void expire() {
    lanes.expire(lifetime);
  }
}
