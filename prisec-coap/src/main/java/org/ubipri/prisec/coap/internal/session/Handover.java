package org.ubipri.prisec.coap.internal.session;

import java.util.HashMap;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;

/**
 * What a server that stops cleanly leaves for the next: which requests ran under each named grant.
 * It has no keys and no payloads, so a response survives only if it is a bare code.
 *
 * <pre>[* [name: int, device: tstr, highest: int, {* number => outcome}]]</pre>
 */
public final class Handover {
  /** Any other value is a response's code. */
  private static final int NOT_RUN = 0;

  private static final int LOST = 1;
  private static final int GRANT_ITEMS = 4;

  private record Grant(String device, long highest, Map<Long, Integer> outcomes) {}

  private final Map<Long, Grant> grants = new HashMap<>();

  /** No request with a number above {@code highest} has arrived. */
  public void addGrant(long name, String device, long highest) {
    grants.put(name, new Grant(device, highest, new HashMap<>(0)));
  }

  /** It is left out unless its grant has been added. */
  public void add(RequestId request, RequestOutcome outcome) {
    Grant grant = grants.get(request.grant());
    if (grant != null && outcome != RequestOutcome.Bare.UNKNOWN) {
      grant.outcomes().put(request.number(), valueOf(outcome));
    }
  }

  private static int valueOf(RequestOutcome outcome) {
    if (outcome instanceof RequestOutcome.Replied replied) {
      return replied.payload().length == 0 && replied.options().isEmpty()
          ? replied.code().value
          : LOST;
    }
    return outcome == RequestOutcome.Bare.NOT_RUN ? NOT_RUN : LOST;
  }

  /** Returns null if the device had no such grant at the stop. */
  public @Nullable RequestOutcome find(String device, RequestId request) {
    Grant grant = grants.get(request.grant());
    if (grant == null || !grant.device().equals(device)) {
      return null;
    }
    Integer value = grant.outcomes().get(request.number());
    if (value == null) {
      return request.number() > grant.highest()
          ? RequestOutcome.Bare.NOT_RUN
          : RequestOutcome.Bare.UNKNOWN;
    }
    return switch (value) {
      case NOT_RUN -> RequestOutcome.Bare.NOT_RUN;
      case LOST -> RequestOutcome.Bare.LOST;
      default -> new RequestOutcome.Replied(new Response(CoAP.ResponseCode.valueOf(value)));
    };
  }

  public byte[] encode() {
    CborWriter out = new CborWriter().array(grants.size());
    grants.forEach(
        (name, grant) -> {
          out.array(GRANT_ITEMS).integer(name).text(grant.device()).integer(grant.highest());
          out.map(grant.outcomes().size());
          grant.outcomes().forEach((number, value) -> out.integer(number).integer(value));
        });
    return out.toBytes();
  }

  public static Handover decode(byte[] encoded) throws CborException {
    Handover handover = new Handover();
    CborReader in = new CborReader(encoded);
    for (int grants = in.array(); grants > 0; grants--) {
      if (in.array() != GRANT_ITEMS) {
        throw new CborException("expected " + GRANT_ITEMS + " items for a grant");
      }
      long name = in.integer();
      Grant grant = new Grant(in.text(), in.integer(), new HashMap<>(0));
      for (int outcomes = in.map(); outcomes > 0; outcomes--) {
        putOnce(grant.outcomes(), in.integer(), checked(in.integer(0, 255)));
      }
      putOnce(handover.grants, name, grant);
    }
    in.end();
    return handover;
  }

  /** A second entry could say of a request that ran that it did not. */
  private static <V> void putOnce(Map<Long, V> map, long key, V value) throws CborException {
    if (map.put(key, value) != null) {
      throw new CborException("expected each grant and each request only once");
    }
  }

  private static int checked(int value) throws CborException {
    try {
      return value <= LOST ? value : CoAP.ResponseCode.valueOf(value).value;
    } catch (MessageFormatException e) {
      throw new CborException("expected a response's code, not " + value);
    }
  }
}
