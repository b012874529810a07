package org.ubipri.prisec.gateway.endings;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A change that ended somebody's access, or that lifted a block.
 *
 * @param name a token's hash, or a device's id and serial, which no later device has together
 * @param stamp for a secret or a device, the time up to which its secrets have ended; otherwise the
 *     time of the change
 */
public record Ending(Kind kind, String name, long stamp, boolean holds) {
  public enum Kind {
    /** It is repeated first, since a rotation would make the secret later than the removal. */
    DEVICE,
    SECRET,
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
    COMMANDS,
    /**
     * A key that a device brought, named by its fingerprint. The stamp is the offset of the
     * gateway's numbers under it, above which they must start if the key comes again.
     */
    KEY
  }

  static Ending read(ResultSet row) throws SQLException {
    return new Ending(
        Kind.valueOf(row.getString("kind")),
        row.getString("name"),
        row.getLong("stamp"),
        row.getBoolean("holds"));
  }
}
