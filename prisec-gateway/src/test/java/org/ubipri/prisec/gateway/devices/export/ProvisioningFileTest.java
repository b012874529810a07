package org.ubipri.prisec.gateway.devices.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;

class ProvisioningFileTest {
  @Test
  void writesTheLineOnTheProtocolPage() throws IOException {
    HexFormat hex = HexFormat.of();
    Credentials credentials =
        Credentials.of(
            Cipher.CHACHA20_POLY1305,
            hex.parseHex("000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"),
            new byte[0],
            hex.parseHex("0102030405"),
            new byte[0]);

    String line = CredentialFormat.parse("c").files(credentials, ".").get("provisioning.txt");

    Path page = Path.of(System.getProperty("prisec.root"), "docs", "protocol.md");
    assertThat(Files.readAllLines(page)).contains("| export | `" + line.strip() + "` |");
  }

  @Test
  void refusesWhatTheClientCouldNotUse() {
    Credentials twofish = Credentials.generate(Cipher.parse("Twofish-256-GCM"));
    Credentials withContext =
        Credentials.generate(Cipher.CHACHA20_POLY1305).withIdContext(new byte[1]);

    assertThatThrownBy(() -> ProvisioningFile.of(twofish))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("has no Twofish-256-GCM");
    assertThatThrownBy(() -> ProvisioningFile.of(withContext))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("ID Context");
  }
}
