package org.ubipri.prisec.coap.internal.grant;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;

/**
 * Turns an offer and its answer into either end's context, and keeps no secret but its keys. The
 * base secret must be a copy, since it is erased.
 */
public final class GrantContexts {
  private static final byte[] SERVER_ID = {};

  private GrantContexts() {}

  public static SecurityContext ofDevice(
      byte[] baseSecret, byte[] offer, Answer answer, byte @Nullable [] exchanged, KeyCache keys) {
    return derive(
        baseSecret,
        offer,
        answer,
        exchanged,
        master -> SecurityContext.ephemeral(master, answer.senderId(), SERVER_ID, keys));
  }

  public static SecurityContext ofServer(
      byte[] baseSecret, byte[] offer, Answer answer, byte @Nullable [] exchanged, KeyCache keys) {
    return derive(
        baseSecret,
        offer,
        answer,
        exchanged,
        master -> SecurityContext.ephemeral(master, SERVER_ID, answer.senderId(), keys));
  }

  private static SecurityContext derive(
      byte[] baseSecret,
      byte[] offer,
      Answer answer,
      byte @Nullable [] exchanged,
      Function<MasterKey, SecurityContext> end) {
    MasterKey master = answer.masterKey(baseSecret, exchanged, offer);
    try {
      return end.apply(master);
    } finally {
      master.erase();
      Arrays.fill(baseSecret, (byte) 0);
    }
  }
}
