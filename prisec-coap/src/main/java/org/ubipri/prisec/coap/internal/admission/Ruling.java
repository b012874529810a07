package org.ubipri.prisec.coap.internal.admission;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.selection.Decision;

/** What {@link Admission} says to an offer or a cipher. */
public sealed interface Ruling {
  /** In words for the operator. */
  String reason();

  /** Null for a refusal. */
  default @Nullable Cipher cipher() {
    return null;
  }

  /** Null unless the cipher was chosen from an offer. */
  default @Nullable Decision decision() {
    return null;
  }

  record Admitted(Cipher cipher, String reason, @Nullable Decision decision) implements Ruling {}

  record Refused(Reason cause, String reason) implements Ruling {}
}
