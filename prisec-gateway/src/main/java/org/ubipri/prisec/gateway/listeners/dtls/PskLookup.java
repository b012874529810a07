package org.ubipri.prisec.gateway.listeners.dtls;

import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import javax.crypto.SecretKey;
import org.eclipse.californium.elements.util.Bytes;
import org.eclipse.californium.scandium.dtls.ConnectionId;
import org.eclipse.californium.scandium.dtls.HandshakeResultHandler;
import org.eclipse.californium.scandium.dtls.PskPublicInformation;
import org.eclipse.californium.scandium.dtls.PskSecretResult;
import org.eclipse.californium.scandium.dtls.pskstore.AdvancedPskStore;
import org.eclipse.californium.scandium.util.SecretUtil;
import org.eclipse.californium.scandium.util.ServerNames;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.text.Text;

/**
 * Gives Scandium a handshake's key without ever waiting for it. An unknown identity gets a random
 * key, and so fails exactly as a wrong key does.
 */
final class PskLookup implements AdvancedPskStore {
  private static final int DECOY_BYTES = 32;

  private final SecureRandom random = new SecureRandom();
  private final KeyHolder.Directory directory;
  private final Handshakes handshakes;
  private final HandshakeFailures failures;
  private volatile HandshakeResultHandler later = result -> {};

  PskLookup(KeyHolder.Directory directory, Handshakes handshakes, HandshakeFailures failures) {
    this.directory = directory;
    this.handshakes = handshakes;
    this.failures = failures;
  }

  @Override
  public @Nullable PskSecretResult requestPskSecretResult(
      ConnectionId connection,
      @Nullable ServerNames serverNames,
      PskPublicInformation identity,
      String hmacAlgorithm,
      @Nullable SecretKey otherSecret,
      byte[] seed,
      boolean useExtendedMasterSecret) {
    Handshakes.Attempt attempt = handshakes.get(connection);
    if (attempt == null) {
      return new PskSecretResult(connection, identity, decoy());
    }
    CompletableFuture<PskSecretResult> result =
        directory
            .find(identity.getBytes())
            .handle(
                (found, failure) -> {
                  KeyHolder holder = failure == null ? found.orElse(null) : null;
                  // Scandium destroys the key that it is given.
                  SecretKey key = holder == null ? decoy() : SecretUtil.create(holder.key());
                  attempt.identify(shown(identity), holder);
                  if (failure != null) {
                    failures.lookupFailed(attempt, failure);
                  }
                  return new PskSecretResult(connection, identity, key);
                });
    if (result.isDone()) {
      return result.join();
    }
    var unused = result.thenAccept(later::apply);
    return null;
  }

  /** Anyone chooses these bytes. */
  private static String shown(PskPublicInformation identity) {
    return Text.quote(identity.getPublicInfoAsString())
        + (identity.isCompliantEncoding() ? "" : " (not UTF-8)");
  }

  private SecretKey decoy() {
    return SecretUtil.create(Bytes.createBytes(random, DECOY_BYTES), PskSecretResult.ALGORITHM_PSK);
  }

  @Override
  public void setResultHandler(HandshakeResultHandler handler) {
    later = handler;
  }

  @Override
  public boolean hasEcdhePskSupported() {
    return true;
  }

  /** Only a client has one. */
  @Override
  public @Nullable PskPublicInformation getIdentity(
      InetSocketAddress peer, @Nullable ServerNames serverNames) {
    return null;
  }
}
