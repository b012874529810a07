package org.ubipri.prisec.coap.internal.grant;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;

/**
 * What one end's protection tells the other's, as concise problem details (RFC 9290).
 *
 * @param ticket present exactly when the kind is {@link Kind#HELD}
 * @param hasRun whether a refusal came only after an unsafe request had run, in place of its
 *     response
 * @param needsForwardSecrecy whether that, and no cipher, is what a {@link Kind#FLOOR} misses
 */
@SuppressWarnings("ArrayRecordComponent") // Signals are never compared.
public record Signal(
    Kind kind,
    byte @Nullable [] ticket,
    int minKeyBits,
    boolean hasRun,
    boolean needsForwardSecrecy) {
  /** {@code application/concise-problem-details+cbor}. */
  public static final int CONTENT_FORMAT = 257;

  public static final int TICKET_BYTES = 8;

  public enum Kind {
    /** Get a new grant. The request did not run, or is safe to repeat. */
    RENEW(1),
    /** The request ran. Get a new grant, then claim the response with the ticket. */
    HELD(2),
    /** The request ran, but its response is not held. */
    LOST(3),
    BLOCKED(4),
    /** The cipher is not allowed here. The signal names the floor. */
    FLOOR(5),
    /** The request of an inquiry has not run, and never will. */
    NOT_RUN(6),
    /** The server cannot tell whether the request of an inquiry has run. */
    UNKNOWN(7),
    /** Nor can it here, but the request may have been for a resource that drops copies. */
    COPY_WANTED(8);

    private final int number;

    Kind(int number) {
      this.number = number;
    }
  }

  private static final String ENTRY = "tag:ubipri.org,2026:prisec";
  private static final int TITLE = -1;
  private static final int KIND = 0;
  private static final int TICKET = 1;
  private static final int MIN_KEY_BITS = 2;
  private static final int HAS_RUN = 3;
  private static final int NEEDS_FORWARD_SECRECY = 4;

  public static byte[] renew() {
    return start(null, Kind.RENEW, 0).toBytes();
  }

  public static byte[] held(byte[] ticket) {
    return start(null, Kind.HELD, 1).integer(TICKET).bytes(ticket).toBytes();
  }

  public static byte[] lost() {
    return start(null, Kind.LOST, 0).toBytes();
  }

  public static byte[] notRun() {
    return start(null, Kind.NOT_RUN, 0).toBytes();
  }

  public static byte[] unknown() {
    return start(null, Kind.UNKNOWN, 0).toBytes();
  }

  public static byte[] copyWanted() {
    return start(null, Kind.COPY_WANTED, 0).toBytes();
  }

  public static byte[] blocked(boolean hasRun) {
    return finish(start("Blocked", Kind.BLOCKED, hasRun ? 1 : 0), hasRun);
  }

  public static byte[] floor(int minKeyBits, boolean hasRun) {
    String title = "Needs an allowed cipher with a key of at least " + minKeyBits + " bits";
    CborWriter out = start(title, Kind.FLOOR, hasRun ? 2 : 1);
    return finish(out.integer(MIN_KEY_BITS).integer(minKeyBits), hasRun);
  }

  /** A kind of floor signal, so that an earlier client too takes it for a refusal. */
  public static byte[] needsForwardSecrecy(int minKeyBits, boolean hasRun) {
    CborWriter out = start("Needs a forward-secret grant", Kind.FLOOR, hasRun ? 3 : 2);
    out.integer(MIN_KEY_BITS).integer(minKeyBits).integer(NEEDS_FORWARD_SECRECY).bool(true);
    return finish(out, hasRun);
  }

  private static byte[] finish(CborWriter refusal, boolean hasRun) {
    return (hasRun ? refusal.integer(HAS_RUN).bool(true) : refusal).toBytes();
  }

  private static CborWriter start(@Nullable String title, Kind kind, int furtherFields) {
    CborWriter out = new CborWriter().map(title == null ? 1 : 2);
    if (title != null) {
      out.integer(TITLE).text(title);
    }
    return out.text(ENTRY).map(1 + furtherFields).integer(KIND).integer(kind.number);
  }

  /** Cruder than {@link #decode} on purpose: it must cover whatever any client's parser accepts. */
  public static boolean isResembledBy(byte[] payload) {
    return new String(payload, ISO_8859_1).contains(ENTRY);
  }

  /** Returns null for problem details that are not a signal, such as an application's own. */
  public static @Nullable Signal decode(byte[] payload) {
    try {
      CborReader in = new CborReader(payload);
      for (int entries = in.map(); entries > 0; entries--) {
        if (!in.nextIsText()) {
          in.skip();
        } else if (in.text().equals(ENTRY)) {
          return decodeFields(in);
        }
        in.skip();
      }
      return null;
    } catch (CborException notASignal) {
      return null;
    }
  }

  private static @Nullable Signal decodeFields(CborReader in) throws CborException {
    long number = 0;
    byte[] ticket = null;
    int minKeyBits = 0;
    boolean hasRun = false;
    boolean needsForwardSecrecy = false;
    for (int fields = in.map(); fields > 0; fields--) {
      long field = in.integer();
      if (field == KIND) {
        number = in.integer();
      } else if (field == TICKET) {
        ticket = in.bytes(TICKET_BYTES, TICKET_BYTES);
      } else if (field == HAS_RUN) {
        hasRun = in.bool();
      } else if (field == NEEDS_FORWARD_SECRECY) {
        needsForwardSecrecy = in.bool();
      } else if (field == MIN_KEY_BITS) {
        minKeyBits = in.integer(0, Integer.MAX_VALUE);
      } else {
        in.skip();
      }
    }
    for (Kind kind : Kind.values()) {
      if (kind.number == number && (kind == Kind.HELD) == (ticket != null)) {
        return new Signal(kind, ticket, minKeyBits, hasRun, needsForwardSecrecy);
      }
    }
    return null;
  }

  /** What a refusal by policy means, in words. */
  public String refusal() {
    if (kind == Kind.BLOCKED) {
      return "The user is Blocked here.";
    }
    return needsForwardSecrecy
        ? "The server's policy demands forward secrecy here, which takes a grant with a key exchange."
        : "The server needs a cipher that its policy allows, with a key of at least "
            + minKeyBits
            + " bits.";
  }
}
