package org.ubipri.prisec.gateway.replicas;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.counters.HighWaterMark;

/**
 * A replica's {@link HighWaterMark}.
 *
 * @param above covers the replica's own reservations, and the others' as of a second or two earlier
 * @param replica its row in the database, which has at least {@code commits} unless it is older
 */
public record FleetMark(long above, String replica, long commits) {
  public static final String PREFIX = "fleet-";

  public static Path fileOf(GatewayHome home, String fleet) {
    // Hashed, since a database is not trusted to name a file.
    return home.marks().resolve(PREFIX + UUID.nameUUIDFromBytes(fleet.getBytes(UTF_8)) + ".mark");
  }

  public static Optional<FleetMark> read(Path file) {
    return HighWaterMark.read(file)
        .map(
            mark -> {
              int slash = mark.stamp().indexOf('/');
              return new FleetMark(
                  mark.above(),
                  mark.stamp().substring(0, slash),
                  Long.parseLong(mark.stamp().substring(slash + 1)));
            });
  }

  void write(Path file) {
    new HighWaterMark(above, replica + "/" + commits).write(file);
  }
}
