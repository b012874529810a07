package org.ubipri.prisec.gateway.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The settings file and those that it names, and whether they have changed. Not thread-safe. */
public final class SettingsFiles {
  private final Path file;
  private final Map<Path, String> tried = new HashMap<>();
  private final GatewayConfig first;
  private Map<Path, String> seen = Map.of();

  public SettingsFiles(Path file) {
    this.file = file;
    this.first = read();
  }

  /** What they held at the start. */
  public GatewayConfig first() {
    return first;
  }

  /** Notes each file's version first. One that is bad is watched too, so mending it is enough. */
  public GatewayConfig read() {
    tried.clear();
    return ConfigFile.read(file, path -> tried.put(path, versionOf(path)));
  }

  /** True once changed files have stayed the same for two calls, and so are saved in full. */
  public boolean haveChanged() {
    Map<Path, String> before = seen;
    seen =
        tried.keySet().stream().collect(Collectors.toMap(path -> path, SettingsFiles::versionOf));
    return seen.equals(before) && !seen.equals(tried);
  }

  /** Has them count as changed, for when what was read could not be put in force. */
  public void forgetRead() {
    tried.put(file, "");
  }

  private static String versionOf(Path path) {
    try {
      BasicFileAttributes it = Files.readAttributes(path, BasicFileAttributes.class);
      return it.lastModifiedTime() + " " + it.size() + " " + it.fileKey();
    } catch (IOException e) {
      return "unreadable";
    }
  }
}
