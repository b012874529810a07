package org.ubipri.prisec.cli.logging;

import java.util.Arrays;
import org.eclipse.californium.core.coap.Message;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/**
 * A library's logger, less what would show a secret. Debugging output is dropped, whatever level
 * was asked for, since it prints headers, bodies and payloads as they pass.
 */
final class LibraryLogger extends LegacyAbstractLogger {
  private static final long serialVersionUID = 1L;

  private final transient Logger out;

  /** At INFO, Tomcat quotes a malformed header or cookie, and the JDK's client any header. */
  private final boolean quotesHeaders;

  /**
   * Anyone can have Scandium warn, once for each datagram. The gateway reports handshakes itself.
   */
  private final boolean isSilent;

  LibraryLogger(Logger out) {
    this.isSilent = out.getName().startsWith("org.eclipse.californium.scandium.");
    this.out = out;
    this.name = out.getName();
    this.quotesHeaders = name.startsWith("org.apache.") || name.startsWith("jdk.");
  }

  @Override
  public boolean isTraceEnabled() {
    return false;
  }

  @Override
  public boolean isDebugEnabled() {
    return false;
  }

  @Override
  public boolean isInfoEnabled() {
    return !isSilent && !quotesHeaders && out.isInfoEnabled();
  }

  @Override
  public boolean isWarnEnabled() {
    return !isSilent && out.isWarnEnabled();
  }

  @Override
  public boolean isErrorEnabled() {
    return !isSilent && out.isErrorEnabled();
  }

  @Override
  protected @Nullable String getFullyQualifiedCallerName() {
    return null;
  }

  @Override
  protected void handleNormalizedLoggingCall(
      Level level,
      @Nullable Marker marker,
      String pattern,
      @Nullable Object @Nullable [] arguments,
      @Nullable Throwable failure) {
    Object[] shown =
        arguments == null ? null : Arrays.stream(arguments).map(LibraryLogger::shown).toArray();
    out.atLevel(level).setCause(failure).log(MessageFormatter.basicArrayFormat(pattern, shown));
  }

  /** Californium's warnings print a message with its query and the start of its plaintext. */
  private static @Nullable Object shown(@Nullable Object argument) {
    return argument instanceof Message message
        ? message.getClass().getSimpleName() + " with message id " + message.getMID()
        : argument;
  }
}
