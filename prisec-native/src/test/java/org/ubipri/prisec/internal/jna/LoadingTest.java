package org.ubipri.prisec.internal.jna;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backends;

/**
 * Whatever keeps the library from loading leaves the Java backends, and one warning with the fix.
 */
class LoadingTest {
  @TempDir Path folder;

  @BeforeEach
  void needsTheLibrary() {
    Subject.assumeNative();
  }

  @Test
  void loadsInSilenceAndLeavesNoFileBehind() throws Exception {
    assertThat(Probe.run(List.of(), "-Djna.tmpdir=" + folder))
        .hasSize(Cipher.values().length)
        .anyMatch(line -> line.startsWith("Ascon-AEAD128=kernel"));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMissingTempFolder() throws Exception {
    Path missing = folder.resolve("missing");
    assertFallsBack(
        Probe.run(List.of(), "-Djava.io.tmpdir=" + missing),
        missing + ": there is no such folder",
        "Set -Djna.tmpdir");
  }

  @Test
  void aTempFolderMountedNoexec() throws Exception {
    // The mount exists only in a namespace of the probe's own.
    String mount = "mount -t tmpfs -o noexec tmpfs \"$0\" && exec \"$@\"";
    List<String> prefix = List.of("env", "unshare", "-rm", "sh", "-c", mount, folder.toString());
    assumeTrue(
        Probe.execute(Stream.concat(prefix.stream(), Stream.of("true")).toList()).status() == 0,
        "This system does not let a user mount in a namespace");

    for (String property : List.of("java.io.tmpdir", "jna.tmpdir")) {
      assertFallsBack(
          Probe.run(prefix, "-D" + property + "=" + folder), "noexec", "Set -Djna.tmpdir");
    }
  }

  /** glibc's words for a noexec mount, for systems where the test above cannot make one. */
  @Test
  void theLoadersWordsForNoexecAreUnderstood() {
    Path file = folder.resolve("libprisec.so");
    var error = new UnsatisfiedLinkError(file + ": failed to map segment from shared object");
    assertThat(LibraryLoader.explain(error, file)).contains("noexec", "Set -Djna.tmpdir");
  }

  @Test
  void aLibraryThatNeedsANewerGlibc() throws Exception {
    Path library = folder.resolve("libprisec.so");
    try (InputStream packed = LibraryLoader.class.getResourceAsStream(LibraryLoader.RESOURCE)) {
      String bytes = new String(packed.readAllBytes(), ISO_8859_1);
      Files.writeString(library, bytes.replace("GLIBC_2.", "GLIBC_9."), ISO_8859_1);
    }
    assertFallsBack(load(library), "needs glibc 9.", "Build prisec-native on this system");
  }

  @Test
  void aLibraryOfAnotherVersion() throws Exception {
    Path source = folder.resolve("other.cpp");
    Path library = folder.resolve("libother.so");
    Files.writeString(source, "extern \"C\" int prisec_abi_version() { return 999; }");
    String compiler = System.getenv().getOrDefault("CXX", "c++");
    assertThat(
            Probe.execute(List.of(compiler, "-shared", "-o", "" + library, "" + source)).status())
        .isZero();

    assertFallsBack(load(library), "ABI version 999", "from one build");
  }

  @Test
  void aFileThatIsNoLibrary() throws Exception {
    Path library = Files.writeString(folder.resolve("libprisec.so"), "text ".repeat(100));
    assertFallsBack(load(library), library + ": invalid ELF header", "Build prisec-native");
    assertFallsBack(load(folder.resolve("absent.so")), "There is no file", "prisec.native.library");
  }

  @Test
  void muslIsRecognisedBeforeAnythingIsLoaded() throws Exception {
    Path maps = folder.resolve("maps");
    Files.writeString(
        maps, "7f2c1a014000-7f2c1a068000 r-xp 00014000 00:2f 41 /lib/ld-musl-x86_64.so.1\n");

    for (Path installed : new Path[] {null, Files.createFile(folder.resolve("libprisec.so"))}) {
      assertThatThrownBy(new LibraryLoader(installed, folder, maps)::open)
          .isInstanceOf(UnavailableException.class)
          .hasMessageContainingAll("musl", "Use a glibc image")
          .hasMessageNotContaining("prisec.native.library");
    }
  }

  @Test
  void aLevelCanBeForced() throws Exception {
    assertThat(Probe.run(List.of(), "-Dprisec.native.level=portable"))
        .contains(
            "Ascon-AEAD128=kernel (portable) {}",
            "LEA-128-GCM=cryptopp {kernel=needs AVX2 with PCLMUL, or 64-bit NEON}");
    assertFallsBack(Probe.run(List.of(), "-Dprisec.native.level=mmx"), "Valid levels: portable");
  }

  @Test
  void hardwareAesCanBeTurnedOff() throws Exception {
    assertThat(Probe.run(List.of(), "-Dprobe.softAes=true"))
        .filteredOn(line -> line.startsWith("AES-128-GCM"))
        .singleElement()
        .asString()
        .contains("=cryptopp", "kernel=needs", "jdk=hardware AES is off");
  }

  @Test
  void hardwareAesCannotBeTurnedOffUnderLiveKeys() {
    Backends.load(NativeMode.REQUIRED);

    assertThatThrownBy(() -> Backends.loadWithoutHardwareAes(NativeMode.REQUIRED))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("with hardware AES on");
  }

  private static List<String> load(Path library) throws Exception {
    return Probe.run(List.of(), "-Dprisec.native.library=" + library);
  }

  private static void assertFallsBack(List<String> output, String... warning) {
    assertThat(output).hasSize(1 + Cipher.values().length);
    assertThat(output.get(0)).contains("WARN").contains(warning);
    assertThat(output.subList(1, output.size()))
        .allMatch(line -> line.matches(".*=(jdk|bouncy-castle|java) \\{}"));
  }
}
