package org.ubipri.prisec.gateway.ubipri;

import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gets a user's next token, in step with any other replicas. */
@FunctionalInterface
public interface UbipriTokens {
  /** For a gateway with nobody to share them with. */
  UbipriTokens UNSHARED = (account, refused, patience, signIn) -> signIn.get();

  /**
   * A token other than {@code refused} that another replica got, or else one from {@code signIn}.
   * It waits for a replica that is getting one, but for no longer than {@code patience}.
   */
  String next(String account, @Nullable String refused, Duration patience, Supplier<String> signIn);
}
