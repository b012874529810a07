package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.upokecenter.cbor.CBORObject;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.AEADBadTagException;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.oscore.OSCoreCtx;
import org.eclipse.californium.oscore.OSException;
import org.eclipse.californium.oscore.OSSerializer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.e2e.interop.CfOscore;
import org.ubipri.prisec.e2e.interop.Packet;

/**
 * Every key and nonce that one base context has put on the wire. A pair is entered only once it has
 * opened its datagram, and no PRISEC code takes part: cf-oscore derives, and the JDK decrypts.
 */
public final class NonceLedger {
  public static final Cipher CIPHER = Cipher.AES_256_GCM;

  public enum Sender {
    CLIENT,
    SERVER
  }

  /** Each sender has one key. */
  public record Use(Sender sender, String nonce) {}

  private final OSCoreCtx context;
  private final Map<Token, List<Packet>> requests = new HashMap<>();
  private final Map<Use, Packet> uses = new HashMap<>();
  private final List<Use> repeats = new ArrayList<>();

  NonceLedger(Credentials credentials) {
    context = CfOscore.clientContext(credentials);
  }

  void enter(Packet packet) throws GeneralSecurityException, OSException {
    if (!packet.isProtected()) {
      return;
    }
    List<Packet> sameToken =
        requests.computeIfAbsent(packet.message().getToken(), token -> new ArrayList<>());
    if (packet.isRequest()) {
      sameToken.add(packet);
    }
    List<Packet> candidates = packet.isRequest() ? List.of(packet) : sameToken;
    for (Packet request : candidates) {
      if (isUnderBase(request) && enterIfItOpens(packet, request)) {
        return;
      }
    }
    assertThat(candidates.stream().allMatch(this::isUnderBase))
        .as("%s is under no grant, yet the base context does not open it", packet.message())
        .isFalse();
  }

  private boolean isUnderBase(Packet request) {
    return Arrays.equals(request.kid(), context.getSenderId());
  }

  private boolean enterIfItOpens(Packet packet, Packet request)
      throws GeneralSecurityException, OSException {
    // RFC 8613, section 8.3: a response with no Partial IV of its own has its request's nonce.
    byte[] nonce =
        packet.isResponse() && packet.partialIv().length > 0
            ? nonce(packet, context.getRecipientId())
            : nonce(request, context.getSenderId());
    byte[] key = packet.isRequest() ? context.getSenderKey() : context.getRecipientKey();
    var gcm = javax.crypto.Cipher.getInstance("AES/GCM/NoPadding");
    gcm.init(
        javax.crypto.Cipher.DECRYPT_MODE,
        new SecretKeySpec(key, "AES"),
        new GCMParameterSpec(CIPHER.tagBytes() * Byte.SIZE, nonce));
    gcm.updateAAD(associatedData(request));
    try {
      gcm.doFinal(packet.message().getPayload());
    } catch (AEADBadTagException e) {
      return false;
    }
    Use use =
        new Use(
            packet.isRequest() ? Sender.CLIENT : Sender.SERVER, HexFormat.of().formatHex(nonce));
    Packet earlier = uses.putIfAbsent(use, packet);
    if (earlier != null && !packet.isCopyOf(earlier)) {
      repeats.add(use);
    }
    return true;
  }

  private byte[] nonce(Packet packet, byte[] id) throws OSException {
    return OSSerializer.nonceGeneration(
        packet.partialIv(), id, context.getCommonIV(), CIPHER.nonceBytes());
  }

  /** RFC 8613, section 5.4. */
  private static byte[] associatedData(Packet request) {
    byte[] none = new byte[0];
    byte[] external = cbor(1, List.of(CIPHER.coseId()), request.kid(), request.partialIv(), none);
    return cbor("Encrypt0", none, external);
  }

  private static byte[] cbor(Object... items) {
    return CBORObject.FromObject(List.of(items)).EncodeToBytes();
  }

  public long count(Sender sender) {
    return uses.keySet().stream().filter(use -> use.sender() == sender).count();
  }

  public List<Use> repeats() {
    return repeats;
  }
}
