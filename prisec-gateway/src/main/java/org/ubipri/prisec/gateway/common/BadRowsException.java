package org.ubipri.prisec.gateway.common;

import java.util.List;
import org.ubipri.prisec.error.PrisecException;

/** An import changed nothing, because of these rows. */
public final class BadRowsException extends PrisecException {
  private static final long serialVersionUID = 1L;

  private final transient List<String> problems;

  public BadRowsException(List<String> problems) {
    super(
        (problems.size() == 1 ? "1 row is" : problems.size() + " rows are")
            + " wrong, so nothing was imported.",
        null);
    this.problems = List.copyOf(problems);
  }

  /** One for each row, with its file and line. */
  public List<String> problems() {
    return problems;
  }
}
