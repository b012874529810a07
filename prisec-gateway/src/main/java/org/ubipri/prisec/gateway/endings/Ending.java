package org.ubipri.prisec.gateway.endings;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A change that ended somebody's access, or that lifted a block.
 *
 * @param name a token's hash, or a device's id and sender id, which no later device has together
 * @param stamp for a secret or a device, the time up to which its secrets have ended; otherwise the
 *     time of the change
 */
public record Ending(Kind kind, String name, long stamp, boolean holds) {
  public enum Kind {
    SECRET,
    DEVICE,
    TOKEN,
    BLOCK,
    OWNERS_BLOCK,
    PUSHED_BLOCK,
    REPORTED_BLOCK,
    /** An exception for keys of 128 bits was withdrawn, and likewise for those of 192. */
    NO_128_BITS,
    NO_192_BITS,
    /** The device is challenged again. */
    CHALLENGE,
    /** One entry, whose stamp is at least the id of each command that may not be sent again. */
    COMMANDS
  }

  static Ending read(ResultSet row) throws SQLException {
    return new Ending(
        Kind.valueOf(row.getString("kind")),
        row.getString("name"),
        row.getLong("stamp"),
        row.getBoolean("holds"));
  }
}
