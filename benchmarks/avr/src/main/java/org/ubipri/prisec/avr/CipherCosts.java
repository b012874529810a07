package org.ubipri.prisec.avr;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/**
 * What one cipher cost in one run of {@link CipherFirmware}.
 *
 * @param setupCycles to seal an empty message: the library expands the key anew for each
 * @param messages by rising size, at least two
 * @param ramBytes at the peak, without the key, the nonce and the message
 */
public record CipherCosts(
    Cipher cipher,
    Optimization level,
    int setupCycles,
    List<Message> messages,
    int flashBytes,
    int ramBytes) {

  /** The cycles for one message. */
  public record Message(int bytes, int seal, int open) {}

  /** No more fits in the processor's RAM. */
  private static final int MAX_BYTES = 2048;

  public CipherCosts {
    messages = List.copyOf(messages);
  }

  /**
   * Reads every cipher's figures, and checks each tag against the Java implementation.
   *
   * @throws InvalidInputException if a tag is wrong, or the report is another firmware's
   */
  public static List<CipherCosts> in(Report report) {
    Line heading = report.only("ciphers");
    Optimization level = Optimization.parse(heading.text("optimization"));
    Backends reference = Backends.load(NativeMode.OFF);
    List<CipherCosts> costs = new ArrayList<>();
    for (Line memory : report.all("memory")) {
      Cipher cipher =
          Cipher.byCoseId(memory.number("cipher"))
              .orElseThrow(() -> memory.invalid("this release does not know the cipher"));
      List<Message> messages =
          report.all("message").stream()
              .filter(line -> line.number("cipher") == cipher.coseId())
              .map(line -> checked(line, cipher, reference))
              .sorted(Comparator.comparingInt(Message::bytes))
              .toList();
      if (messages.size() < 3 || messages.get(0).bytes() != 0) {
        throw memory.invalid(cipher + " lacks the figures for some sizes");
      }
      costs.add(
          new CipherCosts(
              cipher,
              level,
              messages.get(0).seal(),
              messages.subList(1, messages.size()),
              memory.number("flash"),
              memory.number("ram")));
    }
    if (costs.isEmpty()) {
      throw heading.invalid("no cipher was measured");
    }
    return costs;
  }

  /** The marginal cost between the two longest messages, in the slower direction. */
  public double cyclesPerByte() {
    Message longest = messages.get(messages.size() - 1);
    Message next = messages.get(messages.size() - 2);
    int cycles = Math.max(longest.seal() - next.seal(), longest.open() - next.open());
    return (double) cycles / (longest.bytes() - next.bytes());
  }

  private static Message checked(Line line, Cipher cipher, Backends reference) {
    int bytes = size(line, "bytes");
    byte[] sealed = new byte[bytes + cipher.tagBytes()];
    try (RawKey key = reference.rawKey(cipher, counting(cipher.keyBytes()))) {
      byte[] aad = counting(size(line, "aad"));
      key.seal(counting(cipher.nonceBytes()), aad, counting(bytes), 0, bytes, sealed, 0);
    }
    if (!HexFormat.of().formatHex(sealed, bytes, sealed.length).equals(line.text("tag"))) {
      throw line.invalid(cipher + " gave a wrong tag, so its times mean nothing");
    }
    return new Message(bytes, line.number("seal"), line.number("open"));
  }

  private static int size(Line line, String name) {
    int size = line.number(name);
    if (size < 0 || size > MAX_BYTES) {
      throw line.invalid("'" + name + "' is not from 0 to " + MAX_BYTES);
    }
    return size;
  }

  private static byte[] counting(int size) {
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) {
      bytes[i] = (byte) i;
    }
    return bytes;
  }
}
