package org.ubipri.prisec.internal.cbor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/**
 * Reads untrusted CBOR, one expected item at a time. Lengths must be definite and are checked
 * against the bytes that remain, so no length field drives an allocation.
 */
public final class CborReader {
  private static final int MAX_SKIPPED_DEPTH = 8;

  private final ByteBuffer in;

  public CborReader(byte[] input) {
    this.in = ByteBuffer.wrap(input);
  }

  /** Reads what remains of a buffer, and advances it. */
  public CborReader(ByteBuffer input) {
    this.in = input;
  }

  public long integer() throws CborException {
    boolean negative = peekMajor() == Major.NEGATIVE;
    long argument = head(negative ? Major.NEGATIVE : Major.UNSIGNED, "an integer");
    if (argument < 0) {
      throw error("an integer that fits 64 bits");
    }
    return negative ? ~argument : argument;
  }

  /** Reads an integer that must lie in a range, both ends included. */
  public int integer(int min, int max) throws CborException {
    long value = integer();
    if (value < min || value > max) {
      throw error("an integer from " + min + " to " + max);
    }
    return (int) value;
  }

  public byte[] bytes() throws CborException {
    return content(Major.BYTES, "a byte string");
  }

  /** Reads a byte string whose length must lie in a range, both ends included. */
  public byte[] bytes(int minLength, int maxLength) throws CborException {
    byte[] value = bytes();
    if (value.length < minLength || value.length > maxLength) {
      throw error(minLength + " to " + maxLength + " bytes");
    }
    return value;
  }

  /** Reads only a byte string's head. The length is a claim, which the caller must check. */
  public long bytesHead() throws CborException {
    return head(Major.BYTES, "a byte string");
  }

  /** Reads a tag's number; the tagged item comes next. */
  public long tag() throws CborException {
    return head(Major.TAG, "a tag");
  }

  public String text() throws CborException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(content(Major.TEXT, "text"))).toString();
    } catch (CharacterCodingException e) {
      throw error("text in UTF-8");
    }
  }

  public boolean bool() throws CborException {
    peekMajor();
    int simple = Byte.toUnsignedInt(in.get()) - (Major.SIMPLE << 5);
    if (simple != Major.TRUE && simple != Major.FALSE) {
      throw error("true or false");
    }
    return simple == Major.TRUE;
  }

  public boolean nextIsText() throws CborException {
    return peekMajor() == Major.TEXT;
  }

  /** As a boolean is. */
  public boolean nextIsSimple() throws CborException {
    return peekMajor() == Major.SIMPLE;
  }

  /** Enters an array, and returns the number of its items. */
  public int array() throws CborException {
    return length(Major.ARRAY, "an array");
  }

  /** Enters a map, and returns the number of its entries. */
  public int map() throws CborException {
    return length(Major.MAP, "a map");
  }

  /** Passes over one item of any type, such as a field that a later version added. */
  public void skip() throws CborException {
    skip(MAX_SKIPPED_DEPTH);
  }

  /** Fails unless the whole input has been read. */
  public void end() throws CborException {
    if (in.hasRemaining()) {
      throw error("the end");
    }
  }

  private void skip(int depthLeft) throws CborException {
    if (depthLeft == 0) {
      throw error("at most " + MAX_SKIPPED_DEPTH + " levels of nesting");
    }
    int major = peekMajor();
    long children = 0;
    switch (major) {
      case Major.BYTES, Major.TEXT -> content(major, "a string");
      case Major.ARRAY -> children = array();
      case Major.MAP -> children = 2L * map();
      case Major.SIMPLE -> skipSimple();
      default -> {
        head(major, "an item");
        children = major == Major.TAG ? 1 : 0;
      }
    }
    for (long i = 0; i < children; i++) {
      skip(depthLeft - 1);
    }
  }

  /** RFC 8949, section 3.3: a value under 32 is not well-formed in two bytes. */
  private void skipSimple() throws CborException {
    int start = in.position();
    if (head(Major.SIMPLE, "an item") < 32 && in.position() == start + 2) {
      throw error("a simple value in its short form");
    }
  }

  private byte[] content(int major, String expected) throws CborException {
    byte[] value = new byte[length(major, expected)];
    in.get(value);
    return value;
  }

  private int length(int major, String expected) throws CborException {
    long length = head(major, expected);
    if (length < 0 || length > in.remaining()) {
      throw error("a length within the input");
    }
    return (int) length;
  }

  private long head(int major, String expected) throws CborException {
    if (peekMajor() != major) {
      throw error(expected);
    }
    int small = in.get() & 0x1F;
    if (small < Major.EXTENDED) {
      return small;
    }
    int size = 1 << (small - Major.EXTENDED);
    if (size > Long.BYTES) {
      throw error("a definite length");
    }
    if (size > in.remaining()) {
      throw error("more input");
    }
    long argument = 0;
    for (int i = 0; i < size; i++) {
      argument = argument << Byte.SIZE | Byte.toUnsignedInt(in.get());
    }
    return argument;
  }

  private int peekMajor() throws CborException {
    if (!in.hasRemaining()) {
      throw error("more input");
    }
    return Byte.toUnsignedInt(in.get(in.position())) >>> 5;
  }

  private CborException error(String expected) {
    return new CborException("expected " + expected + " at byte " + in.position());
  }
}
