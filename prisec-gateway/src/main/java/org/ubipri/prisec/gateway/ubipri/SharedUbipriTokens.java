package org.ubipri.prisec.gateway.ubipri;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;

/**
 * Lets replicas share each UbiPri token, and has one of them at a time get the next: the server
 * keeps one for each user, so two who ask at once cut each other off. Nothing is lost with a row.
 */
public record SharedUbipriTokens(Database database, Keys keys) implements UbipriTokens {
  private static final String PLACE = "prisec-gateway-text-1/";
  private static final Duration POLL = Duration.ofMillis(50);

  @Override
  public String next(
      String account, @Nullable String refused, Duration patience, Supplier<String> signIn) {

    Optional<String> shared;
    try {
      shared = awaitTokenOrTurn(account, refused, patience);
    } catch (PrisecException e) {
      // UbiPri's blocks must be heard even while the database is down, which is reported elsewhere.
      return signIn.get();
    }
    if (shared.isPresent()) {
      return shared.get();
    }
    String token = null;
    try {
      token = signIn.get();
      return token;
    } finally {
      endTurn(account, token);
    }
  }

  /** Empty if it is this replica's turn. */
  private Optional<String> awaitTokenOrTurn(
      String account, @Nullable String refused, Duration patience) {

    Vault vault = keys.vault();
    database.update("INSERT INTO ubipri_tokens VALUES (?, '', 0) ON CONFLICT DO NOTHING", account);
    long start = System.nanoTime();
    while (true) {
      String sealed =
          database
              .first(
                  "SELECT sealed FROM ubipri_tokens WHERE account = ?",
                  (row, n) -> row.getString(1),
                  account)
              .orElse("");
      Optional<String> token = open(vault, account, sealed).filter(it -> !it.equals(refused));
      if (token.isPresent()
          || claim(account, sealed, patience)
          || System.nanoTime() - start > patience.toNanos()) {
        return token;
      }
      try {
        Thread.sleep(POLL.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException();
      }
    }
  }

  private String seal(String account, String token) {
    return Base64.getEncoder()
        .encodeToString(keys.vault().seal(token.getBytes(UTF_8), PLACE + account));
  }

  /** Empty if there is none, or its key was retired. */
  private static Optional<String> open(Vault vault, String account, String sealed) {
    try {
      byte[] token =
          vault.open(() -> Base64.getDecoder().decode(sealed), PLACE + account, () -> "A token");
      return Optional.of(new String(token, UTF_8));
    } catch (UnavailableException e) {
      return Optional.empty();
    }
  }

  /** An old claim is that of a replica which died. Clocks that differ only cost a sign-in. */
  private boolean claim(String account, String sealed, Duration patience) {
    long now = System.currentTimeMillis();
    return database.update(
            "UPDATE ubipri_tokens SET claimed_at = ? WHERE account = ? AND sealed = ? AND claimed_at < ?",
            now,
            account,
            sealed,
            now - patience.toMillis())
        > 0;
  }

  private void endTurn(String account, @Nullable String token) {
    try {
      database.update(
          "UPDATE ubipri_tokens SET sealed = ?, claimed_at = 0 WHERE account = ?",
          token == null ? "" : seal(account, token),
          account);
    } catch (PrisecException e) {
      // This replica has its token, and the others get their own once the claim is old.
    }
  }
}
