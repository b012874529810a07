package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportCommandTest {
  @TempDir Path folder;

  @Test
  void byDefaultInstalledProfilesComeFirstAndBrokenOnesAreNamed() throws IOException {
    Path installed = Files.createDirectories(folder.resolve("home/profiles"));
    String profile = Files.readString(Cli.ROOT.resolve("profiles/esp8266.json"));
    Files.writeString(installed.resolve("lamp.json"), profile.replace("\"esp8266\"", "\"lamp\""));
    Files.writeString(installed.resolve("broken.json"), "{");

    Cli.Result result = Cli.packaged(folder).run("report", "--json").expect(0);

    assertThat(result.err()).contains("broken.json");
    assertThat(Files.readAllLines(folder.resolve(result.json().get("html").string())))
        .filteredOn(line -> line.contains("<h2>"))
        .map(String::strip)
        .containsSubsequence("<h2>lamp</h2>", "<h2>redmi-note-3</h2>");
    assertThat(Files.readString(folder.resolve(result.json().get("csv").string())))
        .contains("\nprofile,lamp,AES-128-GCM,");
  }

  @Test
  void everyOptionReachesTheReport() throws IOException {
    Files.writeString(
        folder.resolve("results.csv"),
        """
        suite;platform;cipher;language;metric;bytes;value;unit;origin
        blocks;board;XTEA;C;encrypt;64;1,5;ms;simulated
        """);
    String options =
        "report esp8266 results.csv --out page.html --size 64 --policy standards-only --rate 10/min"
            + " --battery-mah 240 --battery-volts 3 --idle-milliamps 0.5 --watts 6";

    Cli.packaged(folder).run(options.split(" ", -1)).expect(0);

    // 6 W for 1.5 ms at 3 V is 3 mC; ten a minute draw 0.5 mA, so 240 mAh last 240 hours.
    assertThat(Files.readString(folder.resolve("page.csv")))
        .containsPattern("XTEA,C,,battery-life,.*,64,10,d,,estimated");
    assertThat(Files.readString(folder.resolve("page.html")))
        .containsPattern("policy standards-only.* messages of 64 B");
  }

  @Test
  void aProfileIsKnownByItsContent() throws IOException {
    Files.copy(Cli.ROOT.resolve("profiles/esp8266.json"), folder.resolve("lamp.previous"));
    Cli.packaged(folder).run("report", "lamp.previous").expect(0);
    assertThat(Files.readString(folder.resolve("prisec-report.csv")))
        .contains("\nprofile,esp8266,AES-128-GCM,");
  }

  @Test
  void wrongUsageIsNamedAndWritesNothing() {
    Cli cli = Cli.packaged(folder);
    assertThat(cli.run("report", "redmi").expect(2).err()).contains("Unknown profile 'redmi'");
    assertThat(cli.run("report", "gone.csv").expect(2).err()).contains("gone.csv: no such file");
    assertThat(cli.run("report", "--rate", "10").expect(2).err()).contains("like 2/s");
    assertThat(folder).isDirectoryNotContaining("glob:**prisec-report*");
  }
}
