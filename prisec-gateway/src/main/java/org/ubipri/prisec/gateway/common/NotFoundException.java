package org.ubipri.prisec.gateway.common;

import org.ubipri.prisec.error.PrisecException;

/** No device, owner, role or token has the name. */
public final class NotFoundException extends PrisecException {
  private static final long serialVersionUID = 1L;

  public NotFoundException(String message) {
    super(message, null);
  }
}
