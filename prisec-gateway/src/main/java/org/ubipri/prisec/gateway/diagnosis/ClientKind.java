package org.ubipri.prisec.gateway.diagnosis;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a device has shown itself to be since its secret was made. */
public enum ClientKind {
  /** It asks for grants, so its cipher follows its context. */
  GRANTS,
  /** It uses its base context for everything. */
  STOCK,
  /** It has a pre-shared key, and its handshake picks the cipher. */
  DTLS,
  /** It may ask for grants or not. */
  UNHEARD;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
