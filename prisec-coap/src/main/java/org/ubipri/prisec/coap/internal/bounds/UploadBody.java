package org.ubipri.prisec.coap.internal.bounds;

import java.util.Arrays;
import org.eclipse.californium.core.coap.Request;

/** The blocks of one upload, as far as they have come. Size1 is only an estimate, and is unused. */
final class UploadBody {
  private final Request first;
  private byte[] bytes = {};
  private int size;
  private int messageBytes;
  private boolean ended;

  UploadBody(Request first) {
    this.first = first;
    first.setProtectFromOffload();
  }

  Request first() {
    return first;
  }

  synchronized int size() {
    return size;
  }

  synchronized int capacity() {
    return bytes.length;
  }

  synchronized void end() {
    ended = true;
  }

  synchronized boolean hasEnded() {
    return ended;
  }

  /** Whether exactly these bytes are in that place already. */
  synchronized boolean has(int offset, byte[] payload) {
    int end = offset + payload.length;
    return offset < size
        && end <= size
        && Arrays.equals(bytes, offset, end, payload, 0, payload.length);
  }

  synchronized void append(Request block, int limit) {
    byte[] payload = block.getPayload();
    int end = size + payload.length;
    if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.max(end, Math.min(limit, 2L * bytes.length)));
    }
    System.arraycopy(payload, 0, bytes, size, payload.length);
    size = end;
    messageBytes += block.getMessageSize();
  }

  /** Has the first block's options, but is answered as the last block. */
  synchronized Request assemble(Request last) {
    Request whole = new Request(last.getCode(), first.getType());
    whole.setSourceContext(first.getSourceContext());
    whole.setLocalAddress(first.getLocalAddress());
    whole.setNanoTimestamp(first.getNanoTimestamp());
    whole.addMessageSize(messageBytes);
    whole.setMID(last.getMID()).setToken(last.getToken());
    whole.setScheme(last.getScheme());
    whole.setOptions(first.getOptions());
    whole.getOptions().removeBlock1().setBlock2(last.getOptions().getBlock2());
    if (size > 0) {
      if (!whole.isIntendedPayload()) {
        whole.setUnintendedPayload();
      }
      whole.setPayload(Arrays.copyOf(bytes, size));
    }
    return whole;
  }
}
