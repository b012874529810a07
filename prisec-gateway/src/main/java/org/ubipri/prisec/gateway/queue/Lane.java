package org.ubipri.prisec.gateway.queue;

import java.sql.ResultSet;
import java.sql.SQLException;

/** One device's messages on one route. They are delivered in order, one at a time. */
record Lane(String device, String route) {
  static Lane read(ResultSet row) throws SQLException {
    return new Lane(row.getString("device"), row.getString("route"));
  }
}
