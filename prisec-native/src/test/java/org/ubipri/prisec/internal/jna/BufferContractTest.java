package org.ubipri.prisec.internal.jna;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.internal.jna.Subject.bytes;
import static org.ubipri.prisec.internal.jna.Subject.seal;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import org.ubipri.prisec.internal.backend.RawKey;

/** Every kind of buffer gives what arrays give, on every backend. */
class BufferContractTest {
  private static final byte[] AAD = bytes(25, 1);
  private static final int[] LENGTHS = {0, 77, 3500};

  /** Neither position nor array offset is zero, so that a backend must heed both. */
  private static final List<IntFunction<ByteBuffer>> KINDS =
      List.of(
          size -> ByteBuffer.allocate(size + 8).position(3).slice().position(5),
          size -> ByteBuffer.allocateDirect(size + 8).position(3).slice().position(5));

  @EverySubject
  void sealsAndOpensBetweenAnyTwoKinds(Subject subject) {
    try (RawKey key = subject.key()) {
      for (int length : LENGTHS) {
        for (IntFunction<ByteBuffer> inKind : KINDS) {
          for (IntFunction<ByteBuffer> outKind : KINDS) {
            checkRoundTrip(key, subject.nonce(length), bytes(length, 2), inKind, outKind);
          }
        }
      }
    }
  }

  private static void checkRoundTrip(
      RawKey key,
      byte[] nonce,
      byte[] plain,
      IntFunction<ByteBuffer> inKind,
      IntFunction<ByteBuffer> outKind) {
    byte[] expected = seal(key, nonce, AAD, plain);
    ByteBuffer in = filled(inKind, plain);
    for (ByteBuffer source : List.of(in.asReadOnlyBuffer(), in)) {
      ByteBuffer sealed = outKind.apply(expected.length).mark();
      key.seal(nonce, AAD, source, sealed);
      assertThat(source.remaining() + sealed.remaining()).isZero();
      assertThat(sealed.reset()).isEqualTo(ByteBuffer.wrap(expected));
    }

    ByteBuffer sealed = filled(inKind, expected);
    ByteBuffer opened = outKind.apply(plain.length).mark();
    assertThat(key.open(nonce, AAD, sealed, opened)).isTrue();
    assertThat(sealed.remaining() + opened.remaining()).isZero();
    assertThat(opened.reset()).isEqualTo(ByteBuffer.wrap(plain));

    expected[expected.length - 1] ^= 1;
    ByteBuffer forged = filled(inKind, expected);
    assertThat(key.open(nonce, AAD, forged, opened)).isFalse();
    assertThat(forged.remaining()).isEqualTo(expected.length);
    assertThat(opened).isEqualTo(ByteBuffer.allocate(plain.length));
  }

  @EverySubject
  void buffersMayOverlapInAnyWay(Subject subject) {
    byte[] nonce = subject.nonce(0);
    byte[] plain = bytes(3500, 2);
    try (RawKey key = subject.key()) {
      byte[] expected = seal(key, nonce, AAD, plain);
      for (IntFunction<ByteBuffer> kind : KINDS) {
        for (int shift : new int[] {-7, 0, 7}) {
          ByteBuffer memory = kind.apply(expected.length + 20).slice();
          ByteBuffer first = memory.slice(10, plain.length).put(0, plain);
          ByteBuffer second = memory.slice(10 + shift, expected.length);

          key.seal(nonce, AAD, first, second);
          assertThat(second.flip()).isEqualTo(ByteBuffer.wrap(expected));
          assertThat(key.open(nonce, AAD, second, first.clear())).isTrue();
          assertThat(first.flip()).isEqualTo(ByteBuffer.wrap(plain));
        }
      }
    }
  }

  private static ByteBuffer filled(IntFunction<ByteBuffer> kind, byte[] content) {
    return kind.apply(content.length).mark().put(content).reset();
  }
}
