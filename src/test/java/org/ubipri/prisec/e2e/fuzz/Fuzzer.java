package org.ubipri.prisec.e2e.fuzz;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/**
 * Jazzer's entry point. An input's first byte chooses among the targets of the run, so that one JVM
 * serves any number of them. If its high bit is set, the rest is read as {@link WordEdits}.
 */
public final class Fuzzer {
  private static final int EDITS = 0x80;
  private static final Path FOLDER = Path.of(System.getProperty("prisec.fuzz.folder", ""));
  private static final List<Tally> tallies = new ArrayList<>();
  private static final Set<Path> saved = new HashSet<>();

  private static final class Tally {
    final String name;
    final Target target;
    final List<byte[]> seeds = new ArrayList<>();
    final WordEdits edits;
    long runs;
    long accepted;

    Tally(String name) throws IOException {
      this.name = name;
      this.target = Target.named(name);
      seeds.addAll(target.samples());
      seeds.addAll(Inputs.keptFor(name));
      this.edits = new WordEdits(target.syntax(), seeds);
    }
  }

  private Fuzzer() {}

  /** Takes the targets' names, or {@code all}, and adds their seeds to the corpus. */
  public static void fuzzerInitialize(String[] names) throws IOException {
    for (String name : names[0].equals("all") ? Target.NAMES : List.of(names)) {
      Tally tally = new Tally(name);
      for (int i = 0; i < tally.seeds.size(); i++) {
        byte[] seed = tally.seeds.get(i);
        byte[] whole =
            ByteBuffer.allocate(1 + seed.length).put((byte) tallies.size()).put(seed).array();
        byte[] edited = {(byte) (EDITS | tallies.size()), (byte) i, 0, 0, 0, 0};
        Files.write(FOLDER.resolve("corpus/" + name + "-" + i), whole);
        Files.write(FOLDER.resolve("corpus/" + name + "-edited-" + i), edited);
      }
      tallies.add(tally);
    }
  }

  public static void fuzzerTestOneInput(byte[] data) throws Exception {
    if (data.length == 0) {
      return;
    }
    Tally tally = tallies.get((data[0] & (EDITS - 1)) % tallies.size());
    byte[] rest = Arrays.copyOfRange(data, 1, data.length);
    byte[] input = (data[0] & EDITS) == 0 ? rest : tally.edits.apply(rest);
    try {
      tally.runs++;
      tally.accepted += tally.target.test(input.clone()) ? 1 : 0;
    } catch (Exception | Error finding) {
      // A long run goes on after a finding, and meets the same one again and again.
      String id = HexFormat.of().toHexDigits(Arrays.hashCode(finding.getStackTrace()));
      Path file = FOLDER.resolve(tally.name + "-" + id);
      if (saved.add(file)) {
        Files.write(file, input);
        System.err.println("Keep " + file + " in src/test/fuzz/" + tally.name);
      }
      throw finding;
    }
  }

  public static void fuzzerTearDown() {
    for (Tally tally : tallies) {
      System.out.printf("%s: %s inputs, %s accepted%n", tally.name, tally.runs, tally.accepted);
    }
  }
}
