package org.ubipri.prisec.comparison.coap;

import java.security.SecureRandom;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.wire.WellKnown;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.kdf.EphemeralKey;
import org.ubipri.prisec.selection.Offer;

/** A device that does nothing but ask for grants. Repeating its offer saves the server no work. */
final class OfferScript implements Script {
  private final Script base;
  private final boolean forwardSecret;
  private final byte[] offer;

  OfferScript(Script base, Offer offered, boolean forwardSecret) {
    this.base = base;
    this.forwardSecret = forwardSecret;
    byte[] key = forwardSecret ? new EphemeralKey(new SecureRandom()).publicKey() : null;
    this.offer = Offers.encode(new byte[8], offered, key);
  }

  @Override
  public byte[] next(Request request) {
    return base.next(
        WellKnown.grantRequest(offer).setDestinationContext(request.getDestinationContext()));
  }

  /** A grant of the kind that was asked for comes back without its payload. */
  @Override
  public @Nullable Response open(byte[] reply) {
    Response response = base.open(reply);
    if (response == null || !response.isSuccess()) {
      return response;
    }
    try {
      boolean hasKey = Answer.decode(response.getPayload()).publicKey() != null;
      return hasKey == forwardSecret ? new Response(response.getCode()) : null;
    } catch (CborException e) {
      return null;
    }
  }
}
