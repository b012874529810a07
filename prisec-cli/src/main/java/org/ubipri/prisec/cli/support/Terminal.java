package org.ubipri.prisec.cli.support;

import java.io.Console;
import java.util.Objects;

/** The person at the keyboard, if both standard input and output are a terminal. */
public final class Terminal {
  private Terminal() {}

  /**
   * Java 17 has a console only on a terminal. Later versions may always have one, and say which.
   */
  @SuppressWarnings("SystemConsoleNull")
  public static boolean isPresent() {
    Console console = System.console();
    try {
      return console != null && (boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJava22) {
      return true;
    }
  }

  /** Only a plain yes counts. */
  public static boolean agrees(String question) {
    String answer = Objects.requireNonNull(System.console()).readLine("%s [y/N] ", question);
    return answer != null && answer.strip().matches("(?i)y(es)?");
  }
}
