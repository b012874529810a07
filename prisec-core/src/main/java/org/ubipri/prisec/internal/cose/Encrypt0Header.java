package org.ubipri.prisec.internal.cose;

import static org.ubipri.prisec.error.CannotOpenException.Reason.MALFORMED;
import static org.ubipri.prisec.error.CannotOpenException.Reason.TOO_LARGE;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;

/**
 * What an untrusted COSE_Encrypt0 says before its ciphertext. Only the first {@link
 * Encrypt0#MAX_HEADER_BYTES} are ever parsed, which bounds both the time and the memory.
 *
 * @param headerBytes where the ciphertext starts; with its tag it runs to the end of the message
 */
@SuppressWarnings("ArrayRecordComponent") // Headers are never compared.
public record Encrypt0Header(
    Cipher cipher,
    byte[] keyId,
    byte[] nonce,
    byte[] protectedHeader,
    int headerBytes,
    int dataBytes) {

  /** Reads the message that remains in a buffer, without advancing it. */
  public static Encrypt0Header of(ByteBuffer message) {
    int length = message.remaining();
    if (length > Encrypt0.MAX_MESSAGE_BYTES) {
      throw tooLarge();
    }
    ByteBuffer header =
        message.slice(message.position(), Math.min(length, Encrypt0.MAX_HEADER_BYTES));
    try {
      return read(header, length);
    } catch (CborException e) {
      throw new CannotOpenException(
          MALFORMED, "This is not sealed data, or it is damaged: " + e.getMessage() + ".");
    }
  }

  /** The failure for a message over {@link Encrypt0#MAX_MESSAGE_BYTES}. */
  public static CannotOpenException tooLarge() {
    return new CannotOpenException(
        TOO_LARGE, "Sealed data holds at most " + (Encrypt0.MAX_DATA_BYTES >> 20) + " MiB.");
  }

  /** What the cipher authenticates beside the data: the protected header as it was sent. */
  public byte[] aad(byte[] external) {
    return Encrypt0.encStructure(protectedHeader, external);
  }

  private static Encrypt0Header read(ByteBuffer header, int messageBytes) throws CborException {
    CborReader in = new CborReader(header);
    require(in.tag() == Encrypt0.TAG && in.array() == 3, "expected a tagged COSE_Encrypt0");
    byte[] protectedHeader = in.bytes();

    Parameters found = new Parameters();
    CborReader protectedIn = new CborReader(protectedHeader);
    found.readBucket(protectedIn);
    protectedIn.end();
    // Taken before the second bucket is read, so that only a protected one counts.
    Cipher cipher = present(found.cipher, "a protected algorithm");
    found.readBucket(in);
    byte[] keyId = present(found.keyId, "a key id");
    byte[] nonce = present(found.nonce, "an IV");
    require(nonce.length == cipher.nonceBytes(), "the IV does not fit the cipher");

    long claimed = in.bytesHead();
    int actual = messageBytes - header.position();
    require(claimed <= actual && claimed >= cipher.tagBytes(), "it is cut short");
    require(claimed == actual, "more bytes follow its end");
    int dataBytes = actual - cipher.tagBytes();
    if (dataBytes > Encrypt0.MAX_DATA_BYTES) {
      throw tooLarge();
    }
    return new Encrypt0Header(cipher, keyId, nonce, protectedHeader, header.position(), dataBytes);
  }

  private static void require(boolean condition, String otherwise) throws CborException {
    if (!condition) {
      throw new CborException(otherwise);
    }
  }

  private static <T> T present(@Nullable T value, String what) throws CborException {
    if (value == null) {
      throw new CborException("it lacks " + what);
    }
    return value;
  }

  /** The header parameters of both buckets (RFC 9052, section 3). */
  private static final class Parameters {
    private final Set<Object> labels = new HashSet<>();
    private @Nullable Cipher cipher;
    private byte @Nullable [] keyId;
    private byte @Nullable [] nonce;

    void readBucket(CborReader in) throws CborException {
      for (int left = in.map(); left > 0; left--) {
        Object label = in.nextIsText() ? in.text() : Long.valueOf(in.integer());
        require(labels.add(label), "a header parameter appears twice");
        if (label instanceof Long number && number == number.intValue()) {
          readValue(number.intValue(), in);
        } else {
          in.skip();
        }
      }
    }

    private void readValue(int label, CborReader in) throws CborException {
      switch (label) {
        case Encrypt0.ALG -> cipher = cipherOf(in.integer());
        case Encrypt0.KID -> keyId = in.bytes();
        case Encrypt0.IV -> nonce = in.bytes();
        case Encrypt0.CRIT -> throw new CborException("critical parameters are not supported");
        case Encrypt0.PARTIAL_IV -> throw new CborException("a Partial IV is not supported");
        default -> in.skip();
      }
    }

    private static Cipher cipherOf(long id) throws CborException {
      return Cipher.byCoseId(id)
          .orElseThrow(() -> new CborException("algorithm " + id + " is unknown to this release"));
    }
  }
}
