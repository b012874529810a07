package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.internal.grant.Inquiry;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.session.Handover;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;

/** Reads the input as an inquiry, a request's id and a handover. */
final class RecoveryTarget implements Target {
  @Override
  public Syntax syntax() {
    return Syntax.CBOR;
  }

  @Override
  public List<byte[]> samples() {
    Handover handover = new Handover();
    handover.addGrant(1, "lamp", 9);
    handover.addGrant(Long.MIN_VALUE, "door", -1);
    handover.add(new RequestId(1, 7), RequestOutcome.Bare.NOT_RUN);
    handover.add(new RequestId(1, 8), RequestOutcome.Bare.LOST);
    handover.add(
        new RequestId(1, 9), new RequestOutcome.Replied(new Response(ResponseCode.CHANGED)));
    RequestId request = new RequestId(-2, 300);
    return List.of(
        handover.encode(),
        request.encode(),
        new Inquiry(request, Duration.ofSeconds(2)).encode(),
        new Inquiry(request, null).encode());
  }

  @Override
  public boolean test(byte[] input) throws CborException {
    Inquiry inquiry = Inquiry.decode(input);
    if (inquiry != null) {
      require(Arrays.equals(inquiry.encode(), input), "an inquiry has changed");
      require(inquiry.age() == null || !inquiry.age().isNegative(), "a negative age");
    }
    RequestId id = RequestId.decode(input);
    require(id == null || Arrays.equals(id.encode(), input), "a request's id has changed");
    return testHandover(input) || inquiry != null || id != null;
  }

  private static boolean testHandover(byte[] input) throws CborException {
    Handover handover;
    try {
      handover = Handover.decode(input);
    } catch (CborException refusal) {
      requireFitMessage(refusal.getMessage());
      return false;
    }
    Handover again = Handover.decode(handover.encode());
    CborReader in = new CborReader(input);
    for (int grants = in.array(); grants > 0; grants--) {
      in.array();
      long name = in.integer();
      String device = in.text();
      RequestId highest = new RequestId(name, in.integer());
      require(handover.find(device + "x", highest) == null, "another device learns of a grant");
      for (int findings = in.map(); findings > 0; findings--) {
        RequestId request = new RequestId(name, in.integer());
        boolean ran = in.integer() != 0;
        RequestOutcome finding = handover.find(device, request);
        require(
            !ran || finding != RequestOutcome.Bare.NOT_RUN, "a request that ran may be sent again");
        require(
            String.valueOf(finding).equals(String.valueOf(again.find(device, request))),
            "a finding has changed");
      }
    }
    return true;
  }
}
