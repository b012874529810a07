package org.ubipri.prisec.literature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.testkit.Corpus.path;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.RC2ParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.avr.Optimization;
import org.ubipri.prisec.avr.Scratch;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.check.Checker;
import org.ubipri.prisec.literature.engine.Engine;
import org.ubipri.prisec.literature.engine.HostCompiler;
import org.ubipri.prisec.literature.engine.JavaEngine;
import org.ubipri.prisec.literature.engine.Job;
import org.ubipri.prisec.literature.engine.Message;

/** Ties each digest to something outside the project: published vectors, or another library. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KnownAnswersTest {
  private final List<Entry> entries = Catalogue.builtIn().entries();
  private final Scratch scratch = new Scratch();
  private final Map<Entry, Engine> engines = new HashMap<>();
  private HostCompiler compiler;

  @AfterAll
  void removeBuilds() {
    scratch.close();
  }

  List<Entry> all() {
    return entries;
  }

  Stream<Entry> withVectors() {
    return entries.stream().filter(it -> !it.vectors().isEmpty());
  }

  Stream<Entry> withoutVectors() {
    return entries.stream().filter(it -> it.vectors().isEmpty());
  }

  @ParameterizedTest
  @MethodSource("all")
  void givesItsDigestWithoutTheCorpus(Entry entry) {
    assertThat(new Checker(Optional.empty()).check(engine(entry), Integer.MAX_VALUE))
        .isEqualTo("digest only");
  }

  @ParameterizedTest
  @MethodSource("withVectors")
  void passesThePublishedVectors(Entry entry) {
    String check =
        new Checker(Optional.of(path("vectors"))).check(engine(entry), Integer.MAX_VALUE);
    assertThat(check).matches("[1-9]\\d* vectors?, digest");
    if (check.startsWith("1 ") || check.startsWith("2 ")) {
      assertThat(entry.note()).startsWith("Weak vectors");
    }
  }

  @ParameterizedTest
  @MethodSource("withoutVectors")
  void agreesWithAnotherLibrary(Entry entry) throws Exception {
    assertThat(entry.note()).startsWith("No vectors");
    if (entry.name().startsWith("ChaCha")) {
      // The JDK has only the IETF's ChaCha20, so ours and Bouncy Castle's vouch for each other.
      assertThat(entries)
          .filteredOn(it -> it.name().equals(entry.name()) && it.isC() != entry.isC())
          .extracting(Entry::digest)
          .containsExactly(entry.digest());
      return;
    }
    String algorithm = entry.name().replaceFirst("-.*", "").replace("3DES", "DESede");
    Cipher jdk =
        Cipher.getInstance(algorithm + "/" + entry.name().replaceFirst(".*-", "") + "/NoPadding");
    Message message = Message.sample(entry, 4096, 0);
    jdk.init(
        Cipher.ENCRYPT_MODE,
        new SecretKeySpec(message.key(), algorithm),
        algorithm.equals("RC2")
            ? new RC2ParameterSpec(entry.keyBits(), message.iv())
            : new IvParameterSpec(message.iv()));
    assertThat(sealed(entry, message).get(0)).isEqualTo(jdk.doFinal(message.data()));
  }

  Stream<Entry> inBothLanguages() {
    return entries.stream().filter(it -> it.isC() && javaTwin(it).isPresent());
  }

  @ParameterizedTest
  @MethodSource("inBothLanguages")
  void cAgreesWithJavaBeyondTheVectorsLengths(Entry entry) {
    int unit = entry.name().matches(".*(ECB|CBC)") ? entry.blockBytes() : 1;
    for (int length : List.of(13, 24, 25, 26, 75, 4099)) {
      Message message = Message.sample(entry, unit * length, entry.isAuthenticated() ? length : 0);
      assertThat(sealed(entry, message))
          .containsExactlyElementsOf(sealed(javaTwin(entry).orElseThrow(), message));
    }
  }

  private Optional<Entry> javaTwin(Entry entry) {
    return entries.stream().filter(it -> !it.isC() && it.name().equals(entry.name())).findFirst();
  }

  private List<byte[]> sealed(Entry entry, Message message) {
    var outcome = engine(entry).run(List.of(Job.whole(message))).get(0).get(0);
    return List.of(outcome.data(), outcome.tag());
  }

  private Engine engine(Entry entry) {
    if (!entry.isC()) {
      return new JavaEngine(entry);
    }
    if (compiler == null) {
      compiler = Fixtures.compiler(scratch);
    }
    return engines.computeIfAbsent(entry, it -> compiler.build(it, Optimization.O0));
  }
}
