package org.ubipri.prisec.coap.internal.session;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;

/** Turns an offer and its answer into either end's context, and keeps no secret but its keys. */
final class GrantContexts {
  private static final byte[] SERVER_ID = {};

  private GrantContexts() {}

  static SecurityContext ofDevice(
      Credentials base, byte[] offer, Answer answer, byte @Nullable [] exchanged, KeyCache keys) {
    return derive(
        base,
        offer,
        answer,
        exchanged,
        master -> SecurityContext.ephemeral(master, answer.senderId(), SERVER_ID, keys));
  }

  static SecurityContext ofServer(
      Credentials base, byte[] offer, Answer answer, byte @Nullable [] exchanged, KeyCache keys) {
    return derive(
        base,
        offer,
        answer,
        exchanged,
        master -> SecurityContext.ephemeral(master, SERVER_ID, answer.senderId(), keys));
  }

  private static SecurityContext derive(
      Credentials base,
      byte[] offer,
      Answer answer,
      byte @Nullable [] exchanged,
      Function<MasterKey, SecurityContext> end) {
    byte[] baseSecret = base.masterSecret();
    MasterKey master = answer.masterKey(baseSecret, exchanged, offer);
    try {
      return end.apply(master);
    } finally {
      master.erase();
      Arrays.fill(baseSecret, (byte) 0);
    }
  }
}
