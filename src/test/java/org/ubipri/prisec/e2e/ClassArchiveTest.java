package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What the archive's launcher tells the JVM. All but the last test have a script for Java. */
@DisabledOnOs(OS.WINDOWS)
class ClassArchiveTest {
  private static final String SHARING = "-XX:SharedArchiveFile=";
  private static final String JAVA =
      """
      #!/bin/bash
      case $1 in
        -fullversion) echo '"17.0.1"' ;;
        -Xshare:dump)
          echo x >>"$JAVA_HOME/dumps"
          until [[ -e $JAVA_HOME/go ]] || ((SECONDS > 60)); do sleep 0.05; done
          [[ ! -e $JAVA_HOME/crash ]] && echo classes >"${4#*=}" ;;
        *) [[ $* != *Rehearsal ]] || echo java/lang/Object >loaded; echo "$@" ;;
      esac
      """;

  @TempDir Path folder;

  private Cli.Result shell(String script) throws IOException {
    return new Cli(folder, "bash", "-euc", script, Cli.ROOT.toString())
        .with("PRISEC_CLASS_ARCHIVE", "wait")
        .with("XDG_CACHE_HOME", folder.toRealPath().resolve("cache").toString())
        .run()
        .expect(0);
  }

  private String pretend(String script) throws IOException {
    if (!Files.exists(folder.resolve("java"))) {
      Files.writeString(folder.resolve("java"), JAVA);
      shell(
          "cp -R \"$0\"/distribution/files/{bin,libexec} .; install java bin; mkdir lib; touch go prisec.jar; echo 1 >lib/prisec-core.jar");
    }
    return shell("umask 022; export JAVA_HOME=$PWD PATH=$PWD/bin:$PATH; " + script).out();
  }

  @Test
  void onlyBriefCommandsGoWithoutTheOptimisingCompiler() throws IOException {
    assertThat(pretend("prisec select; prisec device add").lines())
        .hasSize(2)
        .allMatch(it -> it.contains("TieredStopAtLevel"));
    assertThat(
            pretend(
                "for it in gateway 'gateway --config a' bench seal open 'device import'; do prisec $it; done"))
        .doesNotContain("TieredStopAtLevel");
  }

  @Test
  void commandsDoNotWaitForTheOneWriterButTheBenchmarkDoes() throws IOException {
    pretend("rm go");
    assertThat(
            pretend(
                "export PRISEC_CLASS_ARCHIVE=auto; prisec select 3>&1 | cat; prisec select; until [[ -e dumps ]]; do sleep 0.05; done"))
        .doesNotContain(SHARING);
    assertThat(pretend("(sleep 0.3; touch go) & prisec bench; ls lib/class-archives"))
        .endsWith(".jsa\n");
    assertThat(pretend("prisec select")).contains(SHARING);
    assertThat(folder.resolve("dumps")).hasContent("x");
  }

  @Test
  void aJarOfTheSameSizeAndTimeGetsAnotherArchive() throws IOException {
    String first = pretend("prisec select");
    assertThat(pretend("echo 2 >lib/prisec-core.jar; touch -r prisec.jar lib/*.jar; prisec select"))
        .contains(SHARING)
        .isNotEqualTo(first);
  }

  @Test
  void aWriterThatFailsIsNeitherHeardNorRepeated() throws IOException {
    assertThat(pretend("touch crash; prisec select 2>&1; rm dumps; prisec select 2>&1").lines())
        .hasSize(2)
        .noneMatch(it -> it.contains(SHARING));
    assertThat(folder.resolve("dumps")).doesNotExist();
  }

  @Test
  void aCachedArchiveIsUsedOnlyIfNoOtherUserCouldHaveWrittenIt() throws IOException {
    pretend(
        "prisec select; mkdir cache; mv lib/class-archives cache/prisec; touch lib/class-archives");
    assertThat(pretend("prisec select")).contains(SHARING);
    for (String open : new String[] {"cache", "cache/prisec", "cache/prisec/*"}) {
      assertThat(pretend("chmod g+w %1$s; prisec select; chmod g-w %1$s".formatted(open)))
          .doesNotContain(SHARING);
    }
  }

  @Test
  void theUsersOwnChoiceOfSharingStands() throws IOException {
    assertThat(
            pretend(
                "PRISEC_JAVA_OPTS=-Xshare:on prisec select; PRISEC_CLASS_ARCHIVE=off prisec select"))
        .doesNotContain(SHARING);
  }

  @Test
  @Tag("slow")
  void aRealArchiveServesAndADamagedOneChangesNothing() throws IOException {
    shell("tar xzf \"$0\"/distribution/target/prisec-*.tar.gz --strip-components=1");
    String select =
        "PRISEC_JAVA_OPTS=-Xlog:class+load:file=loaded bin/prisec select --level basic --environment public";
    String shared = "org.ubipri.prisec.Prisec source: shared objects file";

    Cli.Result whole = shell(select);
    assertThat(whole.err()).isEmpty();
    assertThat(folder.resolve("loaded")).content().contains(shared);
    assertThat(folder.resolve("home")).doesNotExist();

    // A file in the lock's place keeps a second writer from starting.
    String damage =
        "it=$(echo lib/class-archives/*.jsa); touch $it.writing; chmod u+w $it; cp $it whole; dd if=/dev/zero of=$it seek=1000 count=9000 conv=notrunc 2>/dev/null; ";
    assertThat(shell(damage + select)).isEqualTo(whole);
    assertThat(folder.resolve("loaded")).content().doesNotContain(shared);

    // As a failing disk would leave it, for a command that is not brief.
    String unnoticed = "touch -r prisec.jar lib/class-archives/*.jsa; bin/prisec seal --help";
    assertThat(shell(unnoticed))
        .isEqualTo(shell("PRISEC_CLASS_ARCHIVE=off bin/prisec seal --help"));

    // A brief command tests no checksum, so it crashes, and takes the archive with it.
    String ruin =
        "it=$(echo lib/class-archives/*.jsa); cp whole $it; head -c 30000000 /dev/zero | tr '\\0' z | dd of=$it bs=1048576 seek=8 conv=notrunc 2>/dev/null; touch -r prisec.jar $it; ulimit -c 0; ";
    assertThat(shell(ruin + "if bin/prisec ciphers >/dev/null; then exit 1; fi; " + select).out())
        .isEqualTo(whole.out());
  }
}
