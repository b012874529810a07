package org.ubipri.prisec.gateway.forwarding.destination;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes the body of a 2.05 as it arrives, and bounds it. Neither method blocks. If either throws,
 * the destination hangs up and the request fails.
 */
public interface BodySink {

  /**
   * Called once, before the body.
   *
   * @param length of the decoded body, or -1 if that is unknown
   * @param headers the values of an HTTP field, valid only during the call
   * @return false to have the body in the response instead
   */
  boolean takes(long length, Function<String, List<String>> headers);

  /**
   * Consumes the next piece.
   *
   * @return null, or what to wait for before more is read
   */
  @Nullable CompletionStage<?> write(ByteBuffer piece);
}
