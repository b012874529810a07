package org.ubipri.prisec.coap.context;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;

/** Files that are put back from a backup reserve no number that has been sent. */
class RestoredFilesTest {
  @TempDir private Path folder;

  private static long reserveIn(Path file, int count) {
    try (CredentialsFile credentials = CredentialsFile.open(file)) {
      return credentials.reserve(count);
    }
  }

  private Path newCredentials() {
    Path file = folder.resolve("lamp.json");
    CredentialsFile.write(file, Credentials.generate(Cipher.AES_256_GCM));
    return file;
  }

  @Test
  void bothEndsStartFromTheClock() {
    long before = SequenceClock.now();
    try (FileContextStore store = FileContextStore.open(folder.resolve("server"))) {
      store.enrol("lamp", Cipher.AES_256_GCM);

      assertThat(store.reserve(store.find("lamp").orElseThrow(), 4))
          .isBetween(before, SequenceClock.now());
    }
    assertThat(reserveIn(newCredentials(), 4)).isBetween(before, SequenceClock.now());
  }

  @Test
  void aCredentialsFileThatHasOutrunTheClockIsCoveredByItsMark() throws IOException {
    Path file = newCredentials();
    Path backup = Files.copy(file, folder.resolve("backup"));
    long first = reserveIn(file, 50_000);

    Files.copy(backup, file, REPLACE_EXISTING);

    assertThat(reserveIn(file, 4)).isEqualTo(first + 50_000);
  }

  @Test
  void theMarkOfAnotherSecretAndADamagedOneCountForNothing() throws IOException {
    Path file = newCredentials();
    reserveIn(file, 50_000);
    Files.delete(file);
    assertThat(reserveIn(newCredentials(), 4)).isLessThanOrEqualTo(SequenceClock.now());

    Files.write(folder.resolve("lamp.json.mark"), new byte[] {'9', (byte) 0xff, ' '});

    assertThat(reserveIn(file, 4)).isLessThanOrEqualTo(SequenceClock.now() + 4);
  }

  @ParameterizedTest
  @CsvSource({
    "1970-01-01T00:00:00Z, 0",
    "2026-10-01T00:00:00Z, 67108865",
    "2026-10-01T00:00:00.249Z, 67108865",
    "2026-10-01T00:00:01Z, 67108869",
    "2060-01-01T00:00:00Z, 4264420865",
    "9999-01-01T00:00:00Z, 0"
  })
  void theClockIsPartOfTheStoredFormat(Instant time, long number) {
    assertThat(SequenceClock.at(time)).isEqualTo(number);
  }
}
