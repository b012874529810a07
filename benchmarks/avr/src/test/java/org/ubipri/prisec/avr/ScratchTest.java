package org.ubipri.prisec.avr;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class ScratchTest {
  @Test
  void closingRemovesALinkButNotWhatItLeadsTo(@TempDir Path elsewhere) throws IOException {
    Path kept = Files.createFile(elsewhere.resolve("kept"));
    Path folder;
    try (Scratch scratch = new Scratch()) {
      folder = scratch.newFolder();
      Files.createSymbolicLink(folder.resolve("link"), elsewhere);
    }

    assertThat(folder.getParent()).doesNotExist();
    assertThat(kept).exists();
  }
}
