package org.ubipri.prisec.gateway.activity;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Whether a device's last request had forward secrecy. */
public enum SecrecyUse {
  /** No request has been heard under its present secret. */
  UNKNOWN,
  YES,
  NO,
  /** It had none, but an earlier one under the same secret had. */
  STOPPED;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
