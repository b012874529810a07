package org.ubipri.prisec.gateway.common;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.ubipri.prisec.internal.io.PrivateFiles;

/** What is known of the gateway that was started last in this home. It is a file there. */
public final class LastStart {
  private static final String SETTINGS = "settings";
  private static final String PROCESS = "process";
  private static final String LISTENERS = "listeners";
  private static final String POLICY = "policy";

  private final GatewayHome home;
  private final Path file;

  public LastStart(GatewayHome home) {
    this.home = home;
    this.file = home.folder().resolve("last-start.properties");
  }

  public void started(Path configFile, List<String> listeners) {
    set(
        Map.of(
            SETTINGS, configFile.toAbsolutePath().toString(),
            PROCESS, Long.toString(ProcessHandle.current().pid()),
            LISTENERS, String.join(",", listeners)));
  }

  public void stopped() {
    set(Map.of(PROCESS, ""));
  }

  /** The home's own, unless the gateway was started with another. */
  public Path configFile() {
    return get(SETTINGS).map(Path::of).orElse(home.config());
  }

  public List<String> listeners() {
    return get(LISTENERS).map(Labels::split).orElse(List.of());
  }

  /** A guess for messages: after a crash, another process may have the same id. */
  public boolean seemsToRun() {
    return get(PROCESS).map(Long::parseLong).flatMap(ProcessHandle::of).isPresent();
  }

  /** The definition of the policy in the settings, when they were last read. */
  public Optional<String> policy() {
    return get(POLICY);
  }

  public void sawPolicy(String definition) {
    set(Map.of(POLICY, definition));
  }

  private Optional<String> get(String key) {
    return Optional.ofNullable(read().getProperty(key)).filter(it -> !it.isEmpty());
  }

  private Properties read() {
    Properties values = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      values.load(in);
    } catch (NoSuchFileException e) {
      return values;
    } catch (IOException e) {
      throw PrivateFiles.failure("read", file, e);
    }
    return values;
  }

  private void set(Map<String, String> changes) {
    synchronized (LastStart.class) {
      Properties values = read();
      changes.forEach(values::setProperty);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      try {
        values.store(bytes, null);
      } catch (IOException e) {
        throw PrivateFiles.failure("write", file, e);
      }
      PrivateFiles.createFolder(home.folder());
      PrivateFiles.replace(file, bytes.toByteArray());
    }
  }
}
