package org.ubipri.prisec.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedactionTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "000102030405060708090a0b0c0d0e0f",
        "0x000102030405060708090A0B0C0D0E0F",
        "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8",
        "prisec_-AECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdH_8"
      })
  void aKeyIsHidden(String key) {
    assertThat(Redaction.hideKeys("Bearer " + key + ", twice: " + key))
        .isEqualTo("Bearer [hidden], twice: [hidden]");
    assertThat(Redaction.isFileContent("/etc/" + key + "\n")).isTrue();
    assertThat(Redaction.isFileContent(key + "/credentials.json")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "AES-CCM-16-64-128",
        "intel-xeon-platinum-8375c-cpu-at-2-90-ghz-x86-64-avx512",
        "123e4567-e89b-12d3-a456-426614174000",
        "/etc/my \"own\" keys.json"
      })
  void aNameIsShown(String name) {
    assertThat(Redaction.hideKeys(name)).isEqualTo(name);
    assertThat(Redaction.isFileContent(name)).isFalse();
  }

  @Test
  void aHugeWordTakesNoStack() {
    assertThat(Redaction.hideKeys("z".repeat(1 << 20))).hasSize(1 << 20);
  }
}
