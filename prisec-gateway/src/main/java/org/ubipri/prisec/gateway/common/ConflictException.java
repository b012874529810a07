package org.ubipri.prisec.gateway.common;

import org.ubipri.prisec.error.PrisecException;

/** The name is taken. */
public final class ConflictException extends PrisecException {
  private static final long serialVersionUID = 1L;

  public ConflictException(String message) {
    super(message, null);
  }
}
