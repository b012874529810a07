package org.ubipri.prisec.gateway.devices;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.keys.Vault;

/**
 * A base context. Its {@code identity} is its sender id. Ids are in hexadecimal.
 *
 * @param own null for a secret that the gateway made
 */
public record OscoreCredential(
    Cipher cipher,
    String identity,
    String recipientId,
    @Nullable Own own,
    String sealed,
    State state,
    Instant since)
    implements Credential {
  static final int GENERATED_BITS = 256;

  private static final char BEFORE_CONTEXT = '@';
  private static final HexFormat HEX = HexFormat.of();

  /**
   * What only a device's own keys have. Their salt is sealed behind the secret.
   *
   * @param offset what is added to the gateway's counter
   * @param deviceKey the fingerprint of the key that the device sends under
   */
  public record Own(
      int bits, @Nullable String idContext, long offset, String deviceKey, String serverKey) {}

  /** For a secret that the gateway made, which has no salt and no ID Context. */
  public static Credential seal(
      Vault vault, String device, Credentials context, State state, Instant since) {
    return unsealed(context, null, state, since).sealing(context.masterSecret(), vault, device);
  }

  static Credential sealOwn(
      Vault vault, String device, OwnKeys.Oscore keys, State state, Instant since) {
    byte[] secret = keys.context().masterSecret();
    byte[] salt = keys.context().masterSalt();
    byte[] both = ByteBuffer.allocate(secret.length + salt.length).put(secret).put(salt).array();
    return unsealed(keys.context(), ownPartOf(keys), state, since).sealing(both, vault, device);
  }

  /** The offset does not depend on today's date, so the same keys never start lower again. */
  private static Own ownPartOf(OwnKeys.Oscore keys) {
    Credentials context = keys.context();
    byte[] idContext = context.idContext();
    return new Own(
        keys.bits(),
        idContext == null ? null : HEX.formatHex(idContext),
        Math.max(0, keys.firstNumber() - SequenceClock.FIRST),
        context.keyFingerprint(context.senderId()),
        context.keyFingerprint(context.recipientId()));
  }

  private static OscoreCredential unsealed(
      Credentials context, @Nullable Own own, State state, Instant since) {
    return new OscoreCredential(
        context.cipher(),
        HEX.formatHex(context.senderId()),
        HEX.formatHex(context.recipientId()),
        own,
        "",
        state,
        since);
  }

  /** Throws {@code UnavailableException} if it does not open. */
  public Credentials open(Vault vault, String device) {
    byte[] both = unseal(vault, device);
    int length = own == null ? both.length : own.bits() / Byte.SIZE;
    Credentials context =
        Credentials.of(
            cipher,
            Arrays.copyOf(both, length),
            Arrays.copyOfRange(both, length, both.length),
            HEX.parseHex(identity),
            HEX.parseHex(recipientId));
    String idContext = idContext();
    return idContext == null ? context : context.withIdContext(HEX.parseHex(idContext));
  }

  public static String handleOf(byte[] senderId, byte @Nullable [] idContext) {
    return handleOf(HEX.formatHex(senderId), idContext == null ? null : HEX.formatHex(idContext));
  }

  private static String handleOf(String senderId, @Nullable String idContext) {
    return idContext == null ? senderId : senderId + BEFORE_CONTEXT + idContext;
  }

  /** A handle without its ID Context, if it has one. */
  public static String bareIdIn(String handle) {
    int end = handle.indexOf(BEFORE_CONTEXT);
    return end < 0 ? handle : handle.substring(0, end);
  }

  static @Nullable String idContextIn(String handle) {
    int start = handle.indexOf(BEFORE_CONTEXT);
    return start < 0 ? null : handle.substring(start + 1);
  }

  public @Nullable String idContext() {
    return own == null ? null : own.idContext();
  }

  public long offset() {
    return own == null ? 0 : own.offset();
  }

  OscoreCredential withOffset(long offset) {
    Own it = Objects.requireNonNull(own);
    Own raised = new Own(it.bits(), it.idContext(), offset, it.deviceKey(), it.serverKey());
    return new OscoreCredential(cipher, identity, recipientId, raised, sealed, state, since);
  }

  @Override
  public String handle() {
    return handleOf(identity, idContext());
  }

  @Override
  public int bits() {
    return own == null ? GENERATED_BITS : own.bits();
  }

  @Override
  public boolean isOwn() {
    return own != null;
  }

  @Override
  public String place(String device) {
    String end = cipher.coseId() + "/" + handle() + "/" + device;
    if (own != null) {
      return "prisec-gateway-own-1/" + own.bits() + "/" + recipientId + "/" + end;
    }
    return recipientId.isEmpty()
        ? "prisec-gateway-1/" + end
        : "prisec-gateway-2/" + recipientId + "/" + end;
  }

  @Override
  public Credential withSealed(String value) {
    return new OscoreCredential(cipher, identity, recipientId, own, value, state, since);
  }

  @Override
  public Credential revoked(Vault vault, String device, Instant time) {
    byte[] secret = Credentials.generate(cipher).masterSecret();
    String idContext = idContext();
    Credentials context =
        Credentials.of(
                cipher, secret, new byte[0], HEX.parseHex(identity), HEX.parseHex(recipientId))
            .withIdContext(idContext == null ? null : HEX.parseHex(idContext));
    return own == null
        ? seal(vault, device, context, State.NOT_EXPORTED, time)
        : sealOwn(vault, device, new OwnKeys.Oscore(context, 0), State.NOT_EXPORTED, time);
  }

  @Override
  public String toString() {
    return "OscoreCredential[" + cipher + ", " + state + "]";
  }
}
