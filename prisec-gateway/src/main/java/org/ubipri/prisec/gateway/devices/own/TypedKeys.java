package org.ubipri.prisec.gateway.devices.own;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A device's own keys as they were typed, for OSCORE or for DTLS. Bytes are in hexadecimal, and the
 * ids are from the device's side.
 *
 * @param senderId empty for the empty id, as is {@code recipientId}; null if it was left out
 * @param idContext {@code 0x} for one of no bytes, which is not the same as none
 * @param serverSequenceNumber in decimal: one above all that the device's earlier server has used
 * @param pskText a key whose bytes are this text in UTF-8
 */
public record TypedKeys(
    @Nullable String masterSecret,
    @Nullable String masterSalt,
    @Nullable String senderId,
    @Nullable String recipientId,
    @Nullable String idContext,
    @Nullable String serverSequenceNumber,
    @Nullable String pskIdentity,
    @Nullable String pskHex,
    @Nullable String pskText) {
  public static TypedKeys psk(String identity, String hex) {
    return new TypedKeys(null, null, null, null, null, null, identity, hex, null);
  }

  boolean hasOscorePart() {
    return Stream.of(
            masterSecret, masterSalt, senderId, recipientId, idContext, serverSequenceNumber)
        .anyMatch(TypedKeys::isGiven);
  }

  boolean hasDtlsPart() {
    return Stream.of(pskIdentity, pskHex, pskText).anyMatch(TypedKeys::isGiven);
  }

  static boolean isGiven(@Nullable String value) {
    return value != null && !value.isEmpty();
  }

  @Override
  public String toString() {
    return "TypedKeys";
  }
}
