package org.ubipri.prisec.gateway.operators;

import java.util.Map;
import java.util.Optional;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;

/** The admin tokens in memory, so that probes are answered while the database is down. */
public final class TokenCache {
  private final ChangeFeed feed;
  private final TokenTable table;
  private volatile Map<String, Token> byHash;

  public TokenCache(ChangeFeed feed, TokenTable table) {
    this.feed = feed;
    this.table = table;
    this.byHash = table.byHash();
    feed.after(Changes.Kind.TOKEN, () -> byHash = table.byHash());
  }

  /** Asks the database once memory is too old to trust, since the token may have been revoked. */
  public Optional<Token> find(String secret) {
    return feed.isStale()
        ? Optional.ofNullable(table.byHash().get(Token.hashOf(secret)))
        : lastKnown(secret);
  }

  /** From memory, however old that is. */
  Optional<Token> lastKnown(String secret) {
    return Optional.ofNullable(byHash.get(Token.hashOf(secret)));
  }
}
