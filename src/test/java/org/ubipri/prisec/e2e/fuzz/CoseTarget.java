package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.internal.cose.Encrypt0Header;

/** Only what was sealed opens, and arrays on one backend agree with buffers on another. */
final class CoseTarget implements Target {
  private static final byte[] NO_DATA = {};

  private final Prisec java = prisec(NativeMode.OFF);
  private final Prisec fastest = prisec(NativeMode.AUTO);
  private final Set<String> genuine = new HashSet<>();

  CoseTarget() throws IOException {
    samples().forEach(it -> genuine.add(authenticatedIn(it, java.open(it))));
  }

  @Override
  public Syntax syntax() {
    return Syntax.CBOR;
  }

  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.in(SAMPLES.resolve("sealed"));
  }

  @Override
  public boolean test(byte[] input) {
    ByteBuffer out = ByteBuffer.allocate(input.length);
    Optional<byte[]> data = opened(() -> java.open(input));
    Optional<byte[]> other =
        opened(
            () -> {
              fastest.open(ByteBuffer.wrap(input), NO_DATA, out);
              return Arrays.copyOf(out.array(), out.position());
            });
    require(Arrays.equals(data.orElse(null), other.orElse(null)), "the backends disagree");
    if (data.isEmpty()) {
      require(Arrays.equals(out.array(), new byte[input.length]), "a forgery left plaintext");
      return false;
    }
    require(genuine.contains(authenticatedIn(input, data.get())), "a forgery has opened");
    return true;
  }

  private static Optional<byte[]> opened(Supplier<byte[]> opener) {
    try {
      return Optional.of(opener.get());
    } catch (CannotOpenException refusal) {
      requireFitMessage(refusal.getMessage());
      return Optional.empty();
    }
  }

  /** All but the unprotected parameters that anyone may add. */
  private static String authenticatedIn(byte[] sealed, byte[] data) {
    Encrypt0Header header = Encrypt0Header.of(ByteBuffer.wrap(sealed));
    byte[] body = Arrays.copyOfRange(sealed, header.headerBytes(), sealed.length);
    return Stream.of(header.protectedHeader(), header.keyId(), header.nonce(), body, data)
        .map(HexFormat.of()::formatHex)
        .collect(Collectors.joining(" "));
  }

  private static Prisec prisec(NativeMode mode) {
    Keyring keys = Keyring.load(SAMPLES.resolve("keyring.json"));
    return Prisec.builder().keys(keys).nativeMode(mode).build();
  }
}
