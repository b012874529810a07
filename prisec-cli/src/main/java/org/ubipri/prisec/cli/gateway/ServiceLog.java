package org.ubipri.prisec.cli.gateway;

import java.util.Map;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Turns the quiet log of a command into that of a service. */
final class ServiceLog {
  private ServiceLog() {}

  /** Before any logger exists. What the operator set with -D stands. */
  static void start() {
    String prefix = "org.slf4j.simpleLogger.";
    Map.of(
            prefix + "showDateTime",
            "true",
            prefix + "dateTimeFormat",
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            prefix + "log.org.ubipri.prisec.gateway",
            "info",
            prefix + "log.org.ubipri.prisec.coap",
            "warn",
            // A lost database is reported once, by the gateway's periodic tasks.
            prefix + "log.com.zaxxer.hikari",
            "error",
            prefix + "log.org.springframework.transaction",
            "off",
            prefix + "log.org.springframework.web",
            "error",
            // A failed start is reported once, by the command.
            prefix + "log.org.springframework.boot",
            "off",
            "org.springframework.boot.logging.LoggingSystem",
            "none")
        .forEach(System.getProperties()::putIfAbsent);
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
  }
}
