package org.ubipri.prisec.comparison;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.Backends;

/**
 * Gives each JMH iteration to the next cell of one cipher. Contenders so take turns many times a
 * second, and a machine whose speed drifts treats them alike.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class Turns {
  @Param(PeerReport.NAME)
  public String report;

  @Param("AES-128-GCM")
  public String cipher;

  /** The file that gets a line of bytes and nanoseconds for each turn of the C++ driver. */
  @Param("driver.log")
  public String driverLog;

  private final List<Work> works = new ArrayList<>();
  private List<Cell> allCells;
  private List<Cell> cells;
  private int turn = -1;
  private Work current;

  static List<Cell> inJava(List<Cell> cells) {
    return cells.stream().filter(cell -> !cell.contender().equals(Cell.CRYPTOPP)).toList();
  }

  @Setup(Level.Trial)
  public void prepare() throws Exception {
    Backends backends = Work.loadBackends();
    allCells = Report.named(report).cells(Cipher.parse(cipher));
    cells = inJava(allCells);
    for (Cell cell : cells) {
      works.add(new Work(backends, Cipher.parse(cipher), cell));
    }
  }

  /** One untimed run brings back into the caches what the other cells have pushed out. */
  @Setup(Level.Iteration)
  public void nextTurn() throws Exception {
    turn = (turn + 1) % works.size();
    current = works.get(turn);
    current.run();
  }

  @Benchmark
  public byte[] run() throws Exception {
    return current.run();
  }

  /** Crypto++ takes its turn right after PRISEC's seal of the same size. */
  @TearDown(Level.Iteration)
  public void runDriver(IterationParams iteration) throws IOException, InterruptedException {
    int bytes = cells.get(turn).bytes();
    if (iteration.getType() != IterationType.MEASUREMENT
        || !cells.get(turn).equals(Cell.seal(Cell.PRISEC, bytes))
        || !allCells.contains(Cell.seal(Cell.CRYPTOPP, bytes))) {
      return;
    }
    long millis = iteration.getTime().convertTo(TimeUnit.MILLISECONDS);
    Process driver =
        new ProcessBuilder(System.getProperty("prisec.driver"), cipher, "" + bytes, "" + millis)
            .redirectErrorStream(true)
            .start();
    String output = new String(driver.getInputStream().readAllBytes(), UTF_8);
    if (driver.waitFor() != 0) {
      throw new IOException("The Crypto++ driver failed: " + output);
    }
    Files.writeString(Path.of(driverLog), bytes + " " + output, APPEND);
  }
}
