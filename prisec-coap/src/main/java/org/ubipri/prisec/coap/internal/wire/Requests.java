package org.ubipri.prisec.coap.internal.wire;

import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.NoResponseOption;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.grant.RequestId;

/** What the layers need to know of a request, and Californium does not say. */
public final class Requests {
  /** An option of one byte takes a hundred in memory. */
  public static final int MAX_OPTIONS = 64;

  private static final OpaqueOptionDefinition COPY_OF =
      new OpaqueOptionDefinition(RequestId.COPY_OF_OPTION, "Copy-Of");

  static final OpaqueOptionDefinition COPY_IN_DOUBT =
      new OpaqueOptionDefinition(
          RequestId.COPY_IN_DOUBT_OPTION, "Copy-In-Doubt", true, RequestId.BYTES, RequestId.BYTES);

  private Requests() {}

  /** They are counted only if the bytes that the request came in could hold too many. */
  public static boolean hasTooManyOptions(Request request, int encodedBytes) {
    if (encodedBytes - request.getPayloadSize() <= MAX_OPTIONS) {
      return false;
    }
    // Not asSortedList, which throws at a size that has overflowed its integer.
    OptionSet options = request.getOptions();
    int repeatable =
        Stream.of(
                options.getUriPath(),
                options.getUriQuery(),
                options.getETags(),
                options.getIfMatch(),
                options.getLocationPath(),
                options.getLocationQuery(),
                options.getOthers())
            .mapToInt(List::size)
            .sum();
    return repeatable > MAX_OPTIONS;
  }

  /** Whether running it twice does no harm (RFC 7252, section 5.1; RFC 8132, section 2). */
  public static boolean isSafe(Request request) {
    return request.getCode() == Code.GET || request.getCode() == Code.FETCH;
  }

  /** Whether it asks for a block of a response that has begun to arrive. */
  public static boolean continuesResponse(Request request) {
    BlockOption block = request.getOptions().getBlock2();
    return block != null && block.getNum() > 0;
  }

  /** Whether it goes on with a transfer, in either direction. */
  public static boolean isLaterBlock(Request request) {
    BlockOption upload = request.getOptions().getBlock1();
    return continuesResponse(request) || (upload != null && upload.getNum() > 0);
  }

  /** Whether it only fetches more of the response to an unsafe request. */
  public static boolean hasRun(Request request) {
    return continuesResponse(request) && !isSafe(request);
  }

  /**
   * Californium would act on the option above the serving layer, which would then never learn that
   * the request has ended; and it would neither acknowledge the request nor keep the response back.
   */
  public static @Nullable NoResponseOption takeNoResponse(OptionSet options) {
    NoResponseOption unwanted = options.getNoResponse();
    if (unwanted != null && unwanted.getMask() != 0) {
      options.removeNoResponse();
    }
    return unwanted;
  }

  /** Whether it is a block of an upload, and not the last. */
  public static boolean precedesLastBlock(Request request) {
    BlockOption block = request.getOptions().getBlock1();
    return block != null && block.isM();
  }

  /** If not, silence is what its sender expects (RFC 7967). */
  public static boolean wantsSuccess(Request request) {
    NoResponseOption unwanted = request.getOptions().getNoResponse();
    return unwanted == null || !unwanted.suppress(CoAP.ResponseCode.CHANGED);
  }

  public static boolean hasEcho(Request request) {
    return request.getOptions().getOtherOption(StandardOptionRegistry.ECHO) != null;
  }

  public static Option naming(RequestId firstCopy, boolean inDoubt) {
    return (inDoubt ? COPY_IN_DOUBT : COPY_OF).create(firstCopy.encode());
  }

  /** Whether it may have run before, and must not run again. */
  public static boolean isCopyInDoubt(Request request) {
    return request.getOptions().getOtherOption(COPY_IN_DOUBT) != null;
  }

  /** The first copy that a repeated request names. The option is ours, and so is taken off. */
  public static @Nullable RequestId takeFirstCopy(Request request) {
    List<Option> others = request.getOptions().getOthers();
    if (others.isEmpty()) {
      return null;
    }
    RequestId first = null;
    for (Option option : List.copyOf(others)) {
      if (option.getNumber() == RequestId.COPY_OF_OPTION
          || option.getNumber() == RequestId.COPY_IN_DOUBT_OPTION) {
        request.getOptions().clearOtherOption(option);
        first = RequestId.decode(option.getValue());
      }
    }
    return first;
  }

  /** A request can be sent only once, so each further try needs a copy. It has no observers. */
  public static Request copyOf(Request request) {
    Request copy = new Request(request.getCode(), request.getType());
    copy.setOptions(request.getOptions());
    if (request.isUnintendedPayload()) {
      copy.setUnintendedPayload();
    }
    copy.setPayload(request.getPayload());
    copy.setToken(request.getToken());
    copy.setScheme(request.getScheme());
    copy.setDestinationContext(request.getDestinationContext());
    copy.setUserContext(request.getUserContext());
    copy.setMaxResourceBodySize(request.getMaxResourceBodySize());
    copy.setReliabilityLayerParameters(request.getReliabilityLayerParameters());
    return copy;
  }
}
