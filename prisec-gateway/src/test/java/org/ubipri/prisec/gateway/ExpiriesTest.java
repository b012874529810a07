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
import org.ubipri.prisec.gateway.config.SettingsFiles;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.context.Expiries;
import org.ubipri.prisec.gateway.context.OwnReports;
import org.ubipri.prisec.gateway.context.standing.Standing;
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
    adminOf(store).contexts().set("test", LAMP, new ContextChange("blocked", null, null));
    adminOf(store).contexts().unblock("test", LAMP);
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
    try (Memory memory = start()) {
      LiveConfig settings = new LiveConfig(new SettingsFiles(home.config()), store.policies());
      OwnReports reports = new OwnReports(adminOf(store).contexts(), memory.feed::sync);
      DeviceAccess access =
          new DeviceAccess(memory.devices, memory.feed, settings, reports, expiries());
      assertThat(access.accessOf("lamp").environment()).isEqualTo(PRIVATE);

      ahead = Duration.ofHours(2);
      assertThat(access.accessOf("lamp").environment()).isEqualTo(UNKNOWN);
      ahead = Duration.ZERO;

      assertThat(access.accessOf("lamp").environment()).isEqualTo(UNKNOWN);
    }
  }

  private void placeForAnHour(boolean pushed) {
    if (pushed) {
      String reply = "[{\"accessLevel\":{\"accessType\":3,\"environmentType\":2}}]";
      adminOf(store).contexts().push("test", LAMP, reply, false, "1h");
    } else {
      adminOf(store).contexts().set("test", LAMP, new ContextChange(null, "private", "1h"));
    }
  }

  private Expiries expiries() {
    return new Expiries(store.database(), store.devices(), this::now, () -> {});
  }

  private Instant now() {
    return Instant.now().plus(ahead);
  }

  private Environment placeBy(Expiries expiries) {
    return Standing.under(
            config(), expiries.applyTo(devices().get("lamp").whereabouts()), List.of(), now())
        .access()
        .environment();
  }
}
