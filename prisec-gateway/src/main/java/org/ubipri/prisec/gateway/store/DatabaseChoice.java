package org.ubipri.prisec.gateway.store;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.LastStart;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.PostgresAddress;
import org.ubipri.prisec.gateway.database.Engine;
import org.ubipri.prisec.gateway.database.Postgres;
import org.ubipri.prisec.gateway.database.Sqlite;
import org.ubipri.prisec.gateway.replicas.FleetMark;
import org.ubipri.prisec.internal.text.Text;

/**
 * Which database a home uses. It refuses every mix-up that would start on an empty one, or leave a
 * change where no gateway looks.
 *
 * @param address null for the SQLite file
 */
public record DatabaseChoice(GatewayHome home, @Nullable PostgresAddress address) {
  public static final String REPLACED = "replaced-";
  public static final String MOVED = "moved-";

  /** By the settings that the gateway was last started with. */
  public static DatabaseChoice of(GatewayHome home) {
    Path settings = new LastStart(home).configFile();
    try {
      return new DatabaseChoice(
          home, Files.exists(settings) ? ConfigFile.readDatabase(settings) : null);
    } catch (InvalidInputException e) {
      // A bad file must not keep an operator from blocking a device, and a fleet has no such file.
      if (Files.exists(home.database())) {
        return new DatabaseChoice(home, null);
      }
      throw e;
    }
  }

  Engine engine(Duration maxPause) {
    boolean hasFile = Files.exists(home.database());
    if (address != null) {
      if (hasFile) {
        throw refusal(
            "The settings name %s, but %s is still here. Run 'prisec gateway move', or remove that file to start without its devices."
                .formatted(address, home.database()));
      }
      return new Postgres(address, maxPause);
    }
    if (!hasFile) {
      requireFirstStart();
    }
    return new Sqlite(home.database());
  }

  private void requireFirstStart() {
    // A crash between a restore's two renames leaves no database.
    Optional<Path> replaced = find(home.folder(), REPLACED);
    Optional<Path> fleet =
        find(home.folder(), MOVED).or(() -> find(home.marks(), FleetMark.PREFIX));
    if (fleet.isPresent()) {
      throw refusal(
          "The settings name no 'database', but %s shows that this gateway's is PostgreSQL. Name it, or for an empty gateway use another PRISEC_HOME."
              .formatted(fleet.get()));
    } else if (replaced.isPresent()) {
      throw refusal(
          "%s is missing, but %s lies beside it. Restore a backup, or for an empty gateway remove that file."
              .formatted(home.database(), replaced.get().getFileName()));
    }
  }

  private static Optional<Path> find(Path folder, String prefix) {
    return Stream.of(Objects.requireNonNullElse(folder.toFile().list(), new String[0]))
        .filter(name -> name.startsWith(prefix))
        .findFirst()
        .map(folder::resolve);
  }

  private static UnavailableException refusal(String message) {
    return new UnavailableException(Text.printable(message));
  }
}
