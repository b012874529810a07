package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.operators.ConsoleSession;
import org.ubipri.prisec.gateway.operators.Sessions;
import org.ubipri.prisec.gateway.operators.Token;

class SessionsTest extends StoreCase {
  private Instant now = Instant.now();
  private Sessions sessions;
  private Token token;

  @BeforeEach
  void createToken() {
    sessions = new Sessions(store.database(), store.audit(), () -> now);
    adminOf(store).tokens().create("test", "ana", Token.Scope.READ_ONLY);
    token = adminOf(store).tokens().list().get(0);
  }

  @Test
  void aSessionNeedsBothHalvesOfItsOwnKeyAndHasItsTokensRights() {
    Sessions.Key key = signIn();
    Sessions.Key other = signIn();

    assertThat(
            new Sessions(store.database(), store.audit(), () -> now)
                .find(key)
                .map(ConsoleSession::token))
        .contains(token);
    assertThat(sessions.find(new Sessions.Key(key.cookie(), other.proof()))).isEmpty();
    assertThat(sessions.find(new Sessions.Key(other.cookie(), key.proof()))).isEmpty();
    assertThat(key + " " + sessions.find(key)).doesNotContain(key.cookie(), key.proof());
  }

  @Test
  void anIdleSessionEndsAndABusyOneDoesAtItsAgeLimit() {
    Instant end = now.plus(Sessions.AGE_LIMIT);
    Sessions.Key idle = signIn();
    Sessions.Key busy = signIn();

    now = now.plus(Sessions.IDLE_LIMIT).minusSeconds(1);
    assertThat(sessions.find(idle)).isPresent();
    sessions.touch(sessions.find(busy).orElseThrow());
    now = now.plusSeconds(1);
    assertThat(sessions.find(idle)).isEmpty();

    for (; now.isBefore(end); now = now.plus(Duration.ofMinutes(23))) {
      sessions.touch(sessions.find(busy).orElseThrow());
    }
    now = end;
    assertThat(sessions.find(busy)).isEmpty();
  }

  @Test
  void revokingATokenEndsItsSessionsEvenIfAnotherTakesItsName() {
    Sessions.Key key = signIn();

    adminOf(store).tokens().revoke("test", "ana");
    adminOf(store).tokens().create("test", "ana", Token.Scope.ADMIN);

    assertThat(sessions.find(key)).isEmpty();
    assertThat(sessions.start("test", token)).isEmpty();
  }

  @Test
  void aTokenKeepsOnlyItsMostRecentSessions() {
    List<Sessions.Key> keys = new ArrayList<>();
    for (int i = 0; i < Sessions.MAX_PER_TOKEN + 2; i++) {
      keys.add(signIn());
      now = now.plusSeconds(1);
    }

    assertThat(keys)
        .filteredOn(key -> sessions.find(key).isPresent())
        .isEqualTo(keys.subList(2, keys.size()));
  }

  private Sessions.Key signIn() {
    return sessions.start("test", token).orElseThrow();
  }
}
