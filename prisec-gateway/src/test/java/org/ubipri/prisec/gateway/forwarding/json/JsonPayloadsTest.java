package org.ubipri.prisec.gateway.forwarding.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Payload;

class JsonPayloadsTest {
  private static final int CBOR = 60;
  private static final int SENML_CBOR = 112;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1903e8                        | 1000
          1bffffffffffffffff            | 18446744073709551615
          3bffffffffffffffff            | -18446744073709551616
          c249010000000000000000        | 18446744073709551616
          c349010000000000000000        | -18446744073709551617
          c340                          | -1
          c48221196ab3                  | 273.15
          c49f02c24101ff                | 1E+2
          f98000                        | -0.0
          f93e00                        | 1.5
          f97bff                        | 65504.0
          f90001                        | 5.960464477539063E-8
          fa41a8cccd                    | 21.100000381469727
          fbc010666666666666            | -4.1
          85f4f5f6f7f8ff                | [false,true,null,null,null]
          c11a514b67b0                  | 1363896240
          d9d9f7 80                     | []
          43fbff00                      | "-_8A"
          d6 82 41fb d5 41fb            | ["+w==","-w"]
          d7 5f 41ab 41cd ff            | "ABCD"
          7f 62c3bc 63225c0a ff         | "ü\\"\\\\\\n"
          64f0908591                    | "𐅑"
          a2 0102 2080                  | {"1":2,"-1":[]}
          a1 1bffffffffffffffff 00      | {"18446744073709551615":0}
          bf 6161 01 6162 9f0203ff ff   | {"a":1,"b":[2,3]}
          """)
  void cborKeepsItsValues(String hex, String json) {
    Payload converted = converted(CBOR, hex);

    assertThat(new String(converted.bytes(), UTF_8)).isEqualTo(json);
    assertThat(converted.format()).isEqualTo(50);
  }

  @Test
  void senmlGetsItsNames() {
    Payload converted =
        converted(
            SENML_CBOR,
            "83 a9 200a 216164 221864 236141 2401 2502 006174 016156 02f94d60"
                + " a5 036173 0501 0624 07183c 62785f80 a2 04f5 08d742fbff");

    assertThat(new String(converted.bytes(), UTF_8).replace('"', '`'))
        .isEqualTo(
            "[{`bver`:10,`bn`:`d`,`bt`:100,`bu`:`A`,`bv`:1,`bs`:2,`n`:`t`,`u`:`V`,`v`:21.5},"
                + "{`vs`:`s`,`s`:1,`t`:-5,`ut`:60,`x_`:[]},{`vb`:true,`vd`:`-_8`}]");
    assertThat(converted.format()).isEqualTo(110);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          60  | ``                       | is empty
          60  | 8201                     | ends in the middle
          60  | 5bffffffffffffffff       | ends in the middle
          60  | 9bffffffffffffffff00     | ends in the middle
          60  | 0102                     | at byte 1: more follows
          60  | 811c                     | at byte 1: it is malformed
          60  | ff                       | malformed
          60  | 1f                       | malformed
          60  | f800                     | malformed
          60  | bf00ff                   | malformed
          60  | 7f4100ff                 | malformed
          60  | 62c080                   | not UTF-8
          60  | 63eda080                 | not UTF-8
          60  | 7f61c361bcff             | not UTF-8
          60  | f97e00                   | NaN or infinity
          60  | fa7f800000               | NaN or infinity
          60  | a18000                   | neither text nor an integer
          60  | a20100613100             | duplicate key
          60  | d81900                   | refers to an earlier item
          60  | c200                     | a bignum is a string
          60  | c483010203               | two integers
          60  | c4821a7fffffff01         | exponent
          112 | a0                       | pack is an array
          112 | 8101                     | record is a map
          112 | 81a10900                 | from -6 to 8
          112 | 81a1026131               | SenML's v is a number
          112 | 81a20060616e60           | duplicate key
          50  | 7b                       | JSON is malformed
          50  | 312032                   | more after its first value
          110 | fffe3100                 | not UTF-8
          0   | ff                       | not UTF-8
          -1  | a0                       | no Content-Format
          42  | 31                       | Content-Format 42 does not convert
          """)
  void whatDoesNotConvertIsRefusedWithItsCause(int format, String hex, String cause) {
    assertThatThrownBy(() -> converted(format, hex))
        .isInstanceOfSatisfying(
            Failure.class, it -> assertThat(it.kind()).isEqualTo(Failure.Kind.BAD_REQUEST))
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0   | 21.5       | 50  | 21.5
          0   | a "b"      | 50  | "a \\"b\\""
          -1  | {"a": 1}   | 50  | {"a": 1}
          110 | [{"v":1}]  | 110 | [{"v":1}]
          """)
  void jsonPassesAndOtherTextBecomesAString(int format, String text, int result, String json) {
    Payload converted = JsonPayloads.converted(new Payload(format, text.getBytes(UTF_8)), 1024);

    assertThat(new String(converted.bytes(), UTF_8)).isEqualTo(json);
    assertThat(converted.format()).isEqualTo(result);
  }

  @Test
  void depthAndGrowthAreBounded() {
    assertThat(converted(CBOR, "81".repeat(64) + "00").bytes()).hasSize(129);
    assertThat(converted(CBOR, "c6".repeat(60_000) + "00").bytes()).hasSize(1);
    assertThatThrownBy(() -> converted(CBOR, "81".repeat(65) + "00"))
        .hasMessageContaining("nested over 64");
    assertThatThrownBy(() -> converted(CBOR, "c2590101" + "01".repeat(257)))
        .hasMessageContaining("256 bytes");
    assertThatThrownBy(() -> converted(CBOR, "9903e8" + "f4".repeat(1000)))
        .hasMessageContaining("over 4096 bytes");
  }

  private static Payload converted(int format, String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    return JsonPayloads.converted(new Payload(format, bytes), 1024);
  }
}
