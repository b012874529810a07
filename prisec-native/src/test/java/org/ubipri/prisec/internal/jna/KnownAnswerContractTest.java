package org.ubipri.prisec.internal.jna;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.internal.jna.Subject.bytes;
import static org.ubipri.prisec.internal.jna.Subject.open;
import static org.ubipri.prisec.internal.jna.Subject.seal;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.engines.RC6Engine;
import org.bouncycastle.crypto.engines.TwofishEngine;
import org.bouncycastle.crypto.params.KeyParameter;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.testkit.KnownAnswer;

/** Every cipher on every backend gives the published answers. */
class KnownAnswerContractTest {

  @EverySubject
  void givesThePublishedAnswers(Subject subject) {
    switch (subject.cipher().family()) {
      case AES -> checkAead(subject, "aes-gcm");
      case CHACHA20 -> checkAead(subject, "chacha20-poly1305");
      case SPECK128 -> checkAead(subject, "speck128-gcm");
      case LEA -> checkAead(subject, "lea-gcm");
      case ASCON -> checkAead(subject, "ascon-aead128");
      case ACORN -> checkAead(subject, "acorn-128");
      case AES_CCM -> checkAead(subject, "aes-ccm");
      case RC6 -> checkThroughReferenceGcm(subject, "rc6", RC6Engine::new);
      case TWOFISH -> checkThroughReferenceGcm(subject, "twofish", TwofishEngine::new);
    }
  }

  @Test
  void theReferenceGcmGivesNistsAnswersWithAes() {
    assertThat(KnownAnswer.read("aead/aes-gcm.rsp"))
        .isNotEmpty()
        .allSatisfy(
            answer -> {
              var gcm = new ReferenceGcm(keyed(AESEngine.newInstance(), answer.bytes("Key")));
              assertThat(gcm.seal(answer.bytes("Nonce"), answer.bytes("AD"), answer.bytes("PT")))
                  .isEqualTo(answer.bytes("CT"));
            });
  }

  private static void checkAead(Subject subject, String file) {
    Cipher cipher = subject.cipher();
    List<KnownAnswer> answers =
        read("aead/" + file, cipher).stream()
            .filter(a -> a.bytes("CT").length - a.bytes("PT").length == cipher.tagBytes())
            .toList();
    assertThat(answers).hasSizeGreaterThanOrEqualTo(10);
    for (KnownAnswer answer : answers) {
      byte[] nonce = answer.bytes("Nonce");
      byte[] aad = answer.bytes("AD");
      try (RawKey key = subject.key(answer.bytes("Key"))) {
        assertThat(seal(key, nonce, aad, answer.bytes("PT")))
            .as("%s", answer)
            .isEqualTo(answer.bytes("CT"));
        assertThat(open(key, nonce, aad, answer.bytes("CT")))
            .as("%s", answer)
            .isEqualTo(answer.bytes("PT"));
      }
    }
  }

  /**
   * Only blocks are published. They vouch for a block cipher, and the reference GCM for the rest.
   */
  private static void checkThroughReferenceGcm(
      Subject subject, String file, Supplier<BlockCipher> engines) {
    List<KnownAnswer> answers = read("block/" + file, subject.cipher());
    assertThat(answers).hasSizeGreaterThanOrEqualTo(10);
    int length = 0;
    for (KnownAnswer answer : answers) {
      UnaryOperator<byte[]> blockCipher = keyed(engines.get(), answer.bytes("Key"));
      assertThat(blockCipher.apply(answer.bytes("PT"))).isEqualTo(answer.bytes("CT"));
      byte[] nonce = subject.nonce(length);
      byte[] aad = bytes(length % 37, 1);
      byte[] plain = bytes(length++, 2);
      try (RawKey key = subject.key(answer.bytes("Key"))) {
        assertThat(seal(key, nonce, aad, plain))
            .as("%s", answer)
            .isEqualTo(new ReferenceGcm(blockCipher).seal(nonce, aad, plain));
      }
    }
  }

  private static List<KnownAnswer> read(String file, Cipher cipher) {
    return KnownAnswer.read(file + ".rsp").stream()
        .filter(answer -> answer.bytes("Key").length == cipher.keyBytes())
        .toList();
  }

  private static UnaryOperator<byte[]> keyed(BlockCipher engine, byte[] key) {
    engine.init(true, new KeyParameter(key));
    return block -> {
      byte[] encrypted = new byte[block.length];
      engine.processBlock(block, 0, encrypted, 0);
      return encrypted;
    };
  }
}
