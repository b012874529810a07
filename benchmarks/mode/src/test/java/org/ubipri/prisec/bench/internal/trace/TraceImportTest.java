package org.ubipri.prisec.bench.internal.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.ubipri.prisec.cipher.Cipher.AES_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.CHACHA20_POLY1305;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import tools.jackson.databind.node.ObjectNode;

class TraceImportTest {
  /** Three pulses of 20 ms. At 5 V, with 30 mA in a pulse and 10 mA between, each takes 3 mJ. */
  private static final String PULSES = ("_".repeat(5) + "H".repeat(20)).repeat(3) + "__";

  private static final String HEADER = "time,volts,amps,trigger\n";
  private static final Profile BOARD = board();
  private static final PulsePlan ONE_CIPHER = plan(1, false, false, AES_128_GCM);

  private final List<String> warnings = new ArrayList<>();

  private interface Line {
    String at(int millisecond, int milliamps, int level);
  }

  private static Profile board() {
    ProfileDocument document =
        new ProfileDocument("board", "A \"board\"", ProfileDocument.hardware(HardwareClass.UNKNOWN))
            .source("s", "Made up.");
    for (Cipher cipher : List.of(AES_128_GCM, CHACHA20_POLY1305)) {
      List<ObjectNode> points = List.of(ProfileDocument.point(64, 1e4, 1e4, 0));
      document
          .figure(cipher, "c")
          .set("time", ProfileDocument.series(Origin.SIMULATED, "s", "us", points));
    }
    return document.toProfile();
  }

  private static PulsePlan plan(
      int messages, boolean alternating, boolean lessIdle, Cipher... ciphers) {
    return new PulsePlan(
        List.of(ciphers), List.of(64), Optional.empty(), messages, alternating, lessIdle);
  }

  private static String rows(String shape, Line line) {
    return IntStream.range(0, shape.length())
        .mapToObj(i -> shape.charAt(i) == 'H' ? line.at(i, 30, 1) : line.at(i, 10, 0))
        .collect(joining("\n"));
  }

  private static String plain(String shape) {
    return HEADER + rows(shape, (ms, ma, level) -> ms / 1e3 + ",5," + ma / 1e3 + "," + level);
  }

  private Profile read(String csv, PulsePlan plan, OptionalDouble ohms, String... columns) {
    TraceLayout layout = new TraceLayout(List.of(columns), ohms);
    return new TraceImport(csv.getBytes(UTF_8), "lab/t.csv", layout, plan, warnings::add)
        .into(BOARD);
  }

  private Profile read(String csv, PulsePlan plan, String... columns) {
    return read(csv, plan, OptionalDouble.empty(), columns);
  }

  private static void assertMillijoules(Profile profile, Cipher cipher, double expected) {
    Cost cost = profile.energy(cipher, 64).orElseThrow();
    assertThat(cost.amount() / 1e6).isCloseTo(expected, withinPercentage(0.1));
    assertThat(cost.origin()).isEqualTo(Origin.MEASURED);
    assertThat(cost.source()).contains("power trace t.csv");
  }

  @Test
  void theDocumentedFormAddsEnergyAndLeavesTheRest() {
    Profile profile = read(plain(PULSES), ONE_CIPHER);
    assertMillijoules(profile, AES_128_GCM, 3);
    assertThat(profile.description()).isEqualTo(BOARD.description());
    assertThat(profile.time(AES_128_GCM, 64)).isEqualTo(BOARD.time(AES_128_GCM, 64));
    assertThat(warnings).singleElement().asString().contains("Time ranks", "ChaCha20-Poly1305");
  }

  @Test
  void anIna219LogNeedsNoMapping() {
    String log =
        "Hello!\nmillis;Bus Voltage (V);Shunt Voltage (mV);Load Voltage (V);Current_mA;Pin\n"
            + rows(
                PULSES,
                (ms, ma, level) ->
                    ms + ";5,0;" + ma / 10 + ";5,1;" + ma + ",0;" + (level > 0 ? "HIGH" : "LOW"));
    assertMillijoules(read(log, ONE_CIPHER), AES_128_GCM, 3);
    assertMillijoules(read(log, ONE_CIPHER, OptionalDouble.of(0.1)), AES_128_GCM, 3);
  }

  @Test
  void aLogWithTimesOfDayAndAStatedUnit() {
    String log =
        "timestamp,voltage,current,gpio\n"
            + rows(
                PULSES,
                (ms, ma, level) -> "2026-12-25 10:00:00.%03d,5,%d,%s".formatted(ms, ma, level > 0));
    assertMillijoules(read(log, ONE_CIPHER, "amps=current:mA"), AES_128_GCM, 3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Model,MSO/Record Length,77//TIME,CH1,CH2,CH3/|0.001|CH1|CH2|CH3",
        "X,CH1,CH2,CH3,Start,Increment,/Sequence,Volt,Volt,Volt,-6e-2,1e-3/|1|ch1|ch2|ch3",
        "x-axis,1,2,3/second,Volt,Volt,Volt/-1e-3,,,/|0.001|1|2|3",
        "Time,Channel A,Channel B,Channel C/(ms),(V),(V),(V)//|1|Channel A|Channel B|Channel C"
      })
  void anOscilloscopeAcrossASeriesResistor(
      String header, double step, String a, String b, String c) {
    String export =
        header.replace('/', '\n')
            + rows(
                PULSES,
                (ms, ma, level) ->
                    ms * step
                        + ","
                        + ma / 100.0
                        + ","
                        + (5 + ma / 100.0)
                        + ","
                        + (3.3 * level + ms % 3 * 0.1));
    Profile profile =
        read(
            export, ONE_CIPHER, OptionalDouble.of(10), "shunt=" + a, "supply=" + b, "trigger=" + c);
    assertMillijoules(profile, AES_128_GCM, 3);
  }

  @Test
  void pulsesGoToTheirCiphersAndDirections() {
    String cycle = Stream.of(10, 20, 30, 40).map(ms -> "_" + "H".repeat(ms)).collect(joining());
    Profile profile =
        read(plain(cycle + cycle + "_"), plan(2, true, true, CHACHA20_POLY1305, AES_128_GCM));
    assertMillijoules(profile, CHACHA20_POLY1305, 1.5);
    assertMillijoules(profile, AES_128_GCM, 3.5);
    assertThat(profile.toJson()).contains("\"encrypt\": 500000, \"decrypt\": 1000000");
    assertThat(warnings).isEmpty();
  }

  @Test
  void pulsesThatTheTraceCutsOffAreLeftOut() {
    assertMillijoules(read(plain("HH_" + "H".repeat(20) + "_HHH"), ONE_CIPHER), AES_128_GCM, 3);
  }

  @Test
  void doubtfulTracesAreFlagged() {
    read(plain("_H_HHHH_HH_"), ONE_CIPHER);
    assertThat(String.join(" ", warnings))
        .contains("short of samples (1)", "Check their order", "Check the time's unit");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "time,volts,amps,trigger|there are no samples",
        "time,volts,trigger/0,5,0|the header has no column for amps",
        "time,volts,current,trigger/0,5,1,0|'current' has no unit",
        "time (min),volts,amps,trigger/0,5,1,0|has the unit 'min'",
        "time,volts,amps (mV),trigger/0,5,1,0|has the unit 'mV'",
        "#0,5,1,0/1,5,1,0.1|the trigger never changes",
        "#0,5,1,0/1,5,1,1|there are 0 whole pulses",
        "#1,5,1,0/0,5,1,1|t.csv:3: the time goes back",
        "#0,5,1,0/1,5,NaN,1|t.csv:3: amps must be a number",
        "#0,5,-1,0/1,5,-1,1/2,5,-1,0|Is the sensor reversed?",
        "#0,1e200,1e200,0/1,1e200,1e200,1/2,5,1,0|beyond any real load",
        "#25:61:00,5,1,0|is no time of day"
      })
  void aBadTraceIsRefusedWithItsCause(String csv, String message) {
    assertThatThrownBy(() -> read(csv.replace("#", HEADER).replace('/', '\n'), ONE_CIPHER))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aPlanThatDoesNotFitIsRefused() {
    PulsePlan two = plan(1, false, false, AES_128_GCM, CHACHA20_POLY1305);
    assertThatThrownBy(() -> read(plain(PULSES), two)).hasMessageContaining("3 whole pulses");
    assertThatThrownBy(() -> read(plain("H_H_H_"), two))
        .hasMessageContaining("starts during a pulse");
    assertThatThrownBy(() -> read(plain(PULSES), plan(1, false, false, Cipher.ACORN_128)))
        .hasMessageContaining("no time for ACORN-128");
    assertThatThrownBy(() -> read(plain(PULSES), ONE_CIPHER, "shunt=amps"))
        .hasMessageContaining("need --shunt-ohms");
  }
}
