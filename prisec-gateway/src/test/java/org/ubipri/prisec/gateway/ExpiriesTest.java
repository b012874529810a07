package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.policy.Environment.PRIVATE;
import static org.ubipri.prisec.policy.Environment.UNKNOWN;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.admin.ContextChange;
import org.ubipri.prisec.gateway.admin.Contexts;
import org.ubipri.prisec.gateway.live.Expiries;
import org.ubipri.prisec.gateway.live.FleetAccess;
import org.ubipri.prisec.gateway.live.LiveConfig;
import org.ubipri.prisec.gateway.live.Mirror;
import org.ubipri.prisec.gateway.live.SettingsFiles;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.context.Expiries;
import org.ubipri.prisec.policy.Environment;

class ExpiriesTest extends StoreCase {
  private static final Contexts.Target LAMP = Contexts.Target.device("lamp");

  private Duration ahead = Duration.ZERO;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPlaceThatExpiredStaysSoWhenTheClockIsSetBackAndAfterARestart(boolean pushed) {
    enrol("lamp");
    placeForAnHour(pushed);
    Expiries expiries = expiries();
    expiries.write();
    assertThat(placeBy(expiries)).isEqualTo(PRIVATE);

    ahead = Duration.ofHours(2);
    assertThat(placeBy(expiries)).isEqualTo(UNKNOWN);
    ahead = Duration.ZERO;

    assertThat(placeBy(expiries)).isEqualTo(UNKNOWN);
    expiries.write();
    assertThat(placeBy(expiries())).isEqualTo(UNKNOWN);
    new Contexts(store).set("test", LAMP, new ContextChange("blocked", null, null));
    new Contexts(store).unblock("test", LAMP);
    assertThat(placeBy(expiries())).isEqualTo(UNKNOWN);
  }

  @Test
  void aSilentDevicesPlaceExpiresTooAndAClockThatWasAheadEndsNoLaterOne() {
    enrol("lamp");
    placeForAnHour(false);
    Expiries expiries = expiries();
    ahead = Duration.ofDays(365);
    expiries.write();
    ahead = Duration.ZERO;
    assertThat(placeBy(expiries)).isEqualTo(UNKNOWN);

    placeForAnHour(false);
    expiries.write();

    assertThat(placeBy(expiries)).isEqualTo(PRIVATE);
  }

  @Test
  void aDeviceIsServedByAnExpiryThatIsNotWrittenYet() throws IOException {
    Files.writeString(home.config(), TestDatabase.settings() + "policy: default\n");
    enrol("lamp");
    placeForAnHour(false);
    try (Mirror mirror = start()) {
      LiveConfig settings = new LiveConfig(new SettingsFiles(home.config()), store);
      FleetAccess fleet = new FleetAccess(mirror, settings, expiries());
      assertThat(fleet.accessOf("lamp").environment()).isEqualTo(PRIVATE);

      ahead = Duration.ofHours(2);
      assertThat(fleet.accessOf("lamp").environment()).isEqualTo(UNKNOWN);
      ahead = Duration.ZERO;

      assertThat(fleet.accessOf("lamp").environment()).isEqualTo(UNKNOWN);
    }
  }

  private void placeForAnHour(boolean pushed) {
    if (pushed) {
      String reply = "[{\"accessLevel\":{\"accessType\":3,\"environmentType\":2}}]";
      new Contexts(store).push("test", LAMP, reply, false, "1h");
    } else {
      new Contexts(store).set("test", LAMP, new ContextChange(null, "private", "1h"));
    }
  }

  private Expiries expiries() {
    return new Expiries(store, this::now, () -> {});
  }

  private Instant now() {
    return Instant.now().plus(ahead);
  }

  private Environment placeBy(Expiries expiries) {
    return config()
        .standingOf(expiries.applyTo(devices().get("lamp").whereabouts()), List.of(), now())
        .access()
        .environment();
  }
}
