package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A device as it is listed. It holds no secret.
 *
 * @param level the one that holds now, and {@code source} whose word it is
 * @param levelUnderBlock the operator's level that unblocking brings back, if one is known
 * @param expiresAt when the environment becomes unknown
 * @param minKeyBits the floor, unless it is Blocked; a listener's environment may raise it
 * @param acceptKeyBits the fewest that are accepted from it as an exception to that floor
 * @param noChallenge whether durable claims stand in for Echo
 * @param cipher that of its base context; null for DTLS, as is {@code senderId}
 * @param credentials whether the device has its secret
 * @param ownKeys null if the gateway made its secret
 */
public record DeviceView(
    String id,
    String level,
    String environment,
    String source,
    @Nullable String levelUnderBlock,
    @Nullable Instant expiresAt,
    @Nullable Integer minKeyBits,
    @Nullable Integer acceptKeyBits,
    boolean noChallenge,
    @Nullable String owner,
    List<String> groups,
    @Nullable String profile,
    List<String> ciphers,
    @Nullable String cipher,
    @Nullable String senderId,
    String credentials,
    @Nullable OwnKeysView ownKeys,
    @Nullable Instant lastSeen) {
  /**
   * What is not secret about the keys that a device brought.
   *
   * @param bits the length of the secret, and so the most that any cipher counts for
   * @param pskIdentity null for OSCORE
   */
  public record OwnKeysView(
      int bits,
      @Nullable String recipientId,
      @Nullable String idContext,
      @Nullable String pskIdentity) {
    static @Nullable OwnKeysView of(Credential credential) {
      if (credential instanceof OscoreCredential it) {
        return it.isOwn()
            ? new OwnKeysView(it.bits(), it.recipientId(), it.idContext(), null)
            : null;
      }
      return new OwnKeysView(credential.bits(), null, null, credential.identity());
    }
  }
}
