package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the real launcher in a small tree, with scripts standing in for Maven and Java. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
  @TempDir Path folder;
  private Path tree;
  private Cli launcher;

  @BeforeEach
  void layOutATree() throws IOException {
    tree = Files.createDirectories(folder.resolve("a tree"));
    Files.createFile(tree.resolve("pom.xml"));
    Files.createDirectories(tree.resolve("distribution/files/libexec"));
    for (String script : List.of("prisec", "distribution/files/libexec/launch")) {
      Files.copy(Cli.ROOT.resolve(script), tree.resolve(script));
    }
    tool(
        "mvn",
        "echo x >>builds; echo noise; sleep 0.3; cd prisec-cli/target; mkdir lib; touch prisec.jar");
    tool("javac", "");
    java("17.0.1");
    launcher =
        new Cli(folder, "bash", tree.resolve("prisec").toString())
            .with("JAVA_HOME", folder.toString())
            .with("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
  }

  private void java(String version) throws IOException {
    tool(
        "java",
        "[ \"$1\" != -fullversion ] || echo '\"" + version + "\"'; for a; do :; done; echo \"$a\"");
  }

  private void tool(String name, String script) throws IOException {
    Path file = Files.createDirectories(folder.resolve("bin")).resolve(name);
    assertThat(Files.writeString(file, "#!/bin/sh\n" + script).toFile().setExecutable(true))
        .isTrue();
  }

  @Test
  void buildsOnceForTwoCallersAndAgainWhenStale() throws IOException {
    CompletableFuture<Cli.Result> other = CompletableFuture.supplyAsync(() -> launcher.run("b"));
    assertThat(launcher.run("two words").expect(0).out()).isEqualTo("two words\n");
    assertThat(other.join().expect(0).out()).isEqualTo("b\n");
    assertThat(tree.resolve("builds")).hasContent("x");

    Files.setLastModifiedTime(tree.resolve("prisec-cli/target/prisec.jar"), FileTime.fromMillis(0));
    launcher.run("c").expect(0);
    assertThat(tree.resolve("builds")).hasContent("x\nx");
  }

  @ParameterizedTest
  @CsvSource({
    "benchmarks/mode/src/main/A.java, 2",
    "prisec-device/src/a.c, 2",
    "benchmarks/ciphers/src/main/A.java, 1",
    "prisec-device/target/a.o, 1"
  })
  void onlyWhatShipsMakesTheBuildStale(String file, int builds) throws IOException {
    launcher.run("a").expect(0);
    Files.createDirectories(tree.resolve(file).getParent());
    Files.createFile(tree.resolve(file));
    launcher.run("a").expect(0);
    assertThat(Files.readAllLines(tree.resolve("builds"))).hasSize(builds);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aBuildWithoutItsLibraryIsRedoneOnceWhenTheCompilerComes() throws IOException {
    tool("cmake", "");
    tool("make", "");
    Cli withCompiler = launcher.with("CXX", "late-compiler");
    withCompiler.run("a").expect(0);
    withCompiler.run("a").expect(0);
    assertThat(tree.resolve("builds")).hasContent("x");

    tool("late-compiler", "");
    withCompiler.run("a").expect(0);
    withCompiler.run("a").expect(0);
    assertThat(tree.resolve("builds")).hasContent("x\nx");

    Path packed = tree.resolve("prisec-native/target/classes/META-INF/prisec/linux-x86-64");
    Files.createFile(Files.createDirectories(packed).resolve("libprisec.so"));
    tool("late-compiler", "echo /another/libcryptopp.a");
    withCompiler.run("a").expect(0);
    assertThat(tree.resolve("builds")).hasContent("x\nx");
  }

  @Test
  void aFailedBuildRunsNothing() throws IOException {
    tool("mvn", "echo the cause; exit 1");
    Cli.Result result = launcher.run("detect").expect(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("the cause", "build failed");
  }

  @Test
  void anOldJavaIsNamed() throws IOException {
    java("1.8.0_402");
    assertThat(launcher.run("detect").expect(1).err()).contains("Java 17 or later", "1.8.0_402");
  }
}
