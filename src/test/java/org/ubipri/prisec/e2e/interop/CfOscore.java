package org.ubipri.prisec.e2e.interop;

import com.upokecenter.cbor.CBORObject;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.cose.AlgorithmID;
import org.eclipse.californium.cose.CoseException;
import org.eclipse.californium.oscore.OSCoreCoapStackFactory;
import org.eclipse.californium.oscore.OSCoreCtx;
import org.eclipse.californium.oscore.OSCoreCtxDB;
import org.eclipse.californium.oscore.OSException;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.Credentials;

/** Sets up Californium's own OSCORE implementation. */
public final class CfOscore {
  private static final int REPLAY_WINDOW = 32;
  private static final int MAX_UNFRAGMENTED_BYTES = 4096;

  private CfOscore() {}

  public static OSCoreCtx clientContext(Credentials credentials) {
    return context(credentials, true);
  }

  static OSCoreCtx serverContext(Credentials credentials) {
    return context(credentials, false);
  }

  public static CoapEndpoint endpoint(OSCoreCtxDB contexts) {
    return new CoapEndpoint.Builder()
        .setConfiguration(Transport.defaultConfiguration())
        .setInetSocketAddress(Wiretap.ANY_PORT)
        .setCoapStackFactory(new OSCoreCoapStackFactory())
        .setCustomCoapStackArgument(contexts)
        .build();
  }

  private static OSCoreCtx context(Credentials credentials, boolean client) {
    try {
      return new OSCoreCtx(
          credentials.masterSecret(),
          client,
          AlgorithmID.FromCBOR(CBORObject.FromObject(credentials.cipher().coseId())),
          client ? credentials.senderId() : credentials.recipientId(),
          client ? credentials.recipientId() : credentials.senderId(),
          AlgorithmID.HKDF_HMAC_SHA_256,
          REPLAY_WINDOW,
          // It fails on an empty salt, and takes null to mean that.
          credentials.masterSalt().length == 0 ? null : credentials.masterSalt(),
          credentials.idContext(),
          MAX_UNFRAGMENTED_BYTES);
    } catch (CoseException | OSException e) {
      throw new IllegalArgumentException("cf-oscore refuses " + credentials, e);
    }
  }
}
