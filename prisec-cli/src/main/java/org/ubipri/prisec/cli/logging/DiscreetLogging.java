package org.ubipri.prisec.cli.logging;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.LogManager;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.slf4j.simple.SimpleServiceProvider;

/** SLF4J's simple logger, with every library's output passed through a {@link LibraryLogger}. */
public final class DiscreetLogging extends SimpleServiceProvider {
  private static final String OURS = "org.ubipri.";

  private final Map<String, Logger> libraries = new ConcurrentHashMap<>();

  /** Call it before any logger exists. It starts no logging, which many commands never need. */
  public static void install() {
    System.setProperty("slf4j.provider", DiscreetLogging.class.getName());
    System.setProperty("slf4j.internal.verbosity", "WARN");
    System.setProperty("java.util.logging.config.class", JdkLogging.class.getName());
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    ILoggerFactory simple = super.getLoggerFactory();
    return name ->
        name.startsWith(OURS)
            ? simple.getLogger(name)
            : libraries.computeIfAbsent(name, same -> new LibraryLogger(simple.getLogger(name)));
  }

  /** Leaves the JDK's logging, which Tomcat and the database drivers use, no other way out. */
  public static final class JdkLogging {
    public JdkLogging() throws IOException {
      String settings = "handlers=" + SLF4JBridgeHandler.class.getName();
      LogManager.getLogManager()
          .readConfiguration(new ByteArrayInputStream(settings.getBytes(UTF_8)));
    }
  }
}
