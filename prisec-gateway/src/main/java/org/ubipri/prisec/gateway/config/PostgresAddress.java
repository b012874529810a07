package org.ubipri.prisec.gateway.config;

import java.net.URL;
import java.nio.file.Files;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.text.Text;

/**
 * Where a fleet's database is.
 *
 * @param location the hosts and the database's name
 * @param options the driver's, as a query with its question mark, or empty
 */
public record PostgresAddress(
    String location, String options, @Nullable String user, @Nullable String password) {
  private static final Pattern URL =
      Pattern.compile(
          "(?:jdbc:)?postgres(?:ql)?://(?:([^@/?]*)@)?([^@/?\\s]+/[^@/?\\s]+)(\\?\\S+)?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(?:\\.\\d+){3}|\\[::1]");
  private static final Pattern PASSWORD_OPTION =
      Pattern.compile("password=", Pattern.CASE_INSENSITIVE);

  /** No message repeats the URL, which may have a password in it by mistake. */
  static PostgresAddress read(Setting database) {
    Setting url = database.get("url");
    Matcher match = URL.matcher(url.secret());
    if (!match.matches()) {
      throw url.error("expected postgresql://USER@HOST:PORT/DATABASE, with the password apart.");
    }
    String user = match.group(1);
    String options = Objects.requireNonNullElse(match.group(3), "");
    if ((user != null && user.contains(":")) || PASSWORD_OPTION.matcher(match.group()).find()) {
      throw url.error(
          "move the password to 'password' or 'password-file', so that no log shows it.");
    }
    PostgresAddress address =
        new PostgresAddress(match.group(2), options, user, password(database));
    Properties known = Driver.parseURL(address.jdbcUrl(), null);
    if (known == null) {
      throw url.error("a port or an option is malformed.");
    }
    for (String option : known.stringPropertyNames()) {
      if (PGProperty.forName(option) == null) {
        throw url.error("PostgreSQL's JDBC driver has no option " + Text.quote(option) + ".");
      }
    }
    if (!known.getProperty("targetServerType", "primary").equals("primary")) {
      throw url.error("leave out 'targetServerType': a standby that lags would hide a block.");
    }
    return address;
  }

  private static @Nullable String password(Setting database) {
    Setting file = database.get("password-file");
    Setting text = database.get("password");
    if (file.isPresent() && text.isPresent()) {
      throw file.error("give either this or 'password'.");
    }
    if (file.isPresent()) {
      if (!Files.exists(file.path())) {
        // Its name may be the password itself.
        throw file.error("no such file. A path here is relative to the settings' own folder.");
      }
      return file.as(name -> TextFiles.read(file.path()).replaceFirst("\\R+\\z", ""));
    }
    return text.isPresent() ? text.secret() : null;
  }

  public String jdbcUrl() {
    return "jdbc:postgresql://" + location + options;
  }

  /** The URL's own options take precedence over these. */
  public Properties driverProperties() {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
    }
    if (password != null) {
      properties.setProperty("password", password);
    }
    // The driver would fall back to plaintext, and whoever can change answers can unblock a device.
    if (!isOnLoopback()) {
      properties.setProperty("sslmode", "verify-full");
    }
    return properties;
  }

  /** By the hosts that the driver will use, which an option can replace. */
  private boolean isOnLoopback() {
    Properties parsed = Driver.parseURL(jdbcUrl(), null);
    return parsed != null
        && Stream.of(parsed.getProperty(PGProperty.PG_HOST.getName(), "").split(",", -1))
            .allMatch(LOOPBACK.asMatchPredicate());
  }

  @Override
  public String toString() {
    return "postgresql://" + location;
  }
}
