package org.ubipri.prisec.coap.context;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.error.InvalidInputException;

class CredentialsFileTest {
  private static final String SECRET = "000102030405060708090A0B0C0D0E0F";
  private static final String BY_HAND =
      """
      {"cipher": "aes-256-gcm", "masterSecret": "%s",
       "masterSalt": "", "senderId": "01", "recipientId": ""}
      """
          .formatted(SECRET);

  @TempDir private Path folder;

  private Path fileWith(String json) throws IOException {
    return Files.writeString(folder.resolve("credentials.json"), json);
  }

  private static long reserveFrom(Path file) {
    try (CredentialsFile opened = CredentialsFile.open(file)) {
      return opened.reserve(64);
    }
  }

  @Test
  void whatIsWrittenOpensAndIsNeverOverwritten() {
    Path file = folder.resolve("new folder/credentials.json");
    Credentials credentials = Credentials.generate(Cipher.CHACHA20_POLY1305);

    CredentialsFile.write(file, credentials);

    assertThatThrownBy(() -> CredentialsFile.write(file, credentials.rotated()))
        .hasMessageContaining("exists already");
    try (CredentialsFile opened = CredentialsFile.open(file)) {
      assertThat(opened.credentials()).isEqualTo(credentials);
      assertThatThrownBy(() -> CredentialsFile.open(file)).hasMessageContaining("in use");
    }
    assertThat(credentials.toString())
        .doesNotContain(HexFormat.of().formatHex(credentials.masterSecret()));
  }

  @Test
  void theCounterGoesWhereTheFileGoes() throws IOException {
    Path file = fileWith(BY_HAND);
    long first = reserveFrom(file);
    Path moved = Files.move(file, folder.resolve("moved.json"));
    Path link = Files.createSymbolicLink(folder.resolve("link.json"), moved);

    assertThat(List.of(reserveFrom(moved), reserveFrom(link), reserveFrom(moved)))
        .containsExactly(first + 64, first + 128, first + 192);
  }

  @Test
  void aNewExportOverAnOpenFileIsNotOverwrittenWithTheOldSecret() throws IOException {
    Path file = fileWith(BY_HAND);
    try (CredentialsFile opened = CredentialsFile.open(file)) {
      String newer = BY_HAND.replace("0F", "FF");
      fileWith(newer);

      assertThat(catchThrowableOfType(ProtectionException.class, () -> opened.reserve(1)).reason())
          .isEqualTo(Reason.OWNERSHIP_LOST);
      assertThat(file).hasContent(newer);
    }
  }

  @Test
  void aLoweredCounterIsRefused() throws IOException {
    Path file = fileWith(BY_HAND);
    long next = reserveFrom(file) + 64;
    fileWith(Files.readString(file).replace(": " + next, ": " + (next - 1)));

    assertThatThrownBy(() -> CredentialsFile.open(file))
        .hasMessageContaining("damaged or was edited");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "aes-256-gcm | des | Valid ciphers",
        "0E0F | 0E0 | hexadecimal",
        "0E0F | 0E | at least 16 bytes",
        "\"01\" | \"01020304050607\" | at most 6 bytes",
        "\"01\" | \"\" | must differ",
        "masterSalt | mastersalts | mastersalts"
      })
  void aMistakeIsNamedWithoutTheSecret(String right, String wrong, String cause)
      throws IOException {
    Path file = fileWith(BY_HAND.replace(right, wrong));

    assertThatExceptionOfType(InvalidInputException.class)
        .isThrownBy(() -> CredentialsFile.open(file))
        .withMessageContainingAll(file.toString(), cause)
        .withMessageNotContaining(SECRET.substring(0, 12));
  }
}
