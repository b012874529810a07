package org.ubipri.prisec.avr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@NeedsCrossTools
class WorkshopTest {
  private static final Duration LIMIT = Duration.ofMinutes(1);
  private static Workshop workshop;

  @BeforeAll
  static void open() {
    workshop = Workshop.open();
  }

  @AfterAll
  static void close() {
    workshop.close();
    assertThat(workshop.device()).doesNotExist();
  }

  private static Firmware build(String work, String main) throws IOException {
    String source =
        """
        #include "harness.h"
        #include <util/delay_basic.h>
        static void work(void *context) { %s }
        static void report(uint16_t argument) {
          harness_cost cost = harness_measure(work, (void *)argument);
          harness_begin_line(PSTR("cost"));
          harness_number(PSTR("argument"), argument);
          harness_number(PSTR("cycles"), cost.cycles);
          harness_number(PSTR("stack"), cost.stack);
          harness_end_line();
        }
        int main(void) { harness_start(); %s harness_finish(); }
        """
            .formatted(work, main);
    Path file = Files.writeString(workshop.newFolder().resolve("main.c"), source);
    return workshop.link(List.of(file), Optimization.OS, List.of());
  }

  @Test
  void cyclesAreExactWhereverTheTimersWrap() throws IOException {
    // This loop takes four cycles a turn, less one on leaving it.
    Firmware firmware =
        build(
            "_delay_loop_2((uint16_t)context);",
            "for (uint16_t n = 1; n < 65000; n += n < 300 || n / 32 == 63 ? 1 : 251) report(n);");

    assertThat(workshop.simulate(firmware, LIMIT).all("cost"))
        .hasSizeGreaterThan(500)
        .allSatisfy(it -> assertThat(it.number("cycles")).isEqualTo(4 * it.number("argument") - 1));
  }

  @Test
  void longWorkIsExactToo() throws IOException {
    Firmware firmware = build("__builtin_avr_delay_cycles(17000003);", "report(0);");

    assertThat(workshop.simulate(firmware, LIMIT).only("cost").number("cycles"))
        .isEqualTo(17_000_003);
  }

  @Test
  void memoryIsCounted() throws IOException {
    String use = "for (int i = 0; i < 300; i++) bytes[i] = 1;";
    Firmware onStack = build("volatile char bytes[300];" + use, "report(0);");
    Firmware statics = build("static volatile char bytes[300] = {1};" + use, "report(0);");
    Report report = workshop.simulate(onStack, LIMIT);

    // With the return address and the frame pointer.
    assertThat(report.only("cost").number("stack")).isEqualTo(304);
    assertThat(report.only("end").number("ram") - onStack.staticRamBytes()).isBetween(304, 350);
    assertThat(statics.staticRamBytes() - onStack.staticRamBytes()).isEqualTo(300);
    assertThat(statics.flashBytes() - onStack.flashBytes()).isBetween(250, 350);
    assertThat(workshop.hex(onStack)).startsWith(":10000000").contains(":00000001FF");
  }

  @Test
  void runningOutOfRamIsAFault() throws IOException {
    Firmware firmware =
        build(
            "extern char __heap_start; volatile char here;"
                + "volatile char bytes[&here - &__heap_start - 8]; bytes[0] = 1;",
            "report(0);");

    assertThatThrownBy(() -> workshop.simulate(firmware, LIMIT)).hasMessageContaining("out-of-ram");
  }

  @Test
  void theCompilersMessageIsPassedOn() {
    assertThatThrownBy(() -> build("nonsense;", "")).hasMessageContaining("'nonsense' undeclared");
  }
}
