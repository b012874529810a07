package org.ubipri.prisec.literature.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.avr.Scratch;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.check.Checker;
import org.ubipri.prisec.literature.engine.AvrCompiler;
import org.ubipri.prisec.literature.engine.Engine;
import org.ubipri.prisec.literature.engine.HostCompiler;
import org.ubipri.prisec.literature.engine.JavaEngine;
import org.ubipri.prisec.literature.engine.Sources;

/**
 * A suite's ciphers, and the means to run them. Whatever it hands out has been checked. A platform
 * whose tools are missing is left out with a warning; a cipher that fails ends the run.
 */
public final class Lab implements AutoCloseable {
  /** On the AVR vectors take flash and simulated time, and the host has tried them all. */
  private static final int QUICK_AVR_VECTORS = 6;

  private static final int FULL_AVR_VECTORS = 48;

  private final List<Entry> entries;
  private final Settings settings;
  private final Checker checker;
  private final Scratch scratch = new Scratch();
  private final List<String> notes = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  public Lab(List<Entry> entries, Settings settings) {
    this.entries = List.copyOf(entries);
    this.settings = settings;
    this.checker = new Checker(settings.corpus().map(folder -> folder.resolve("vectors")));
  }

  public Settings settings() {
    return settings;
  }

  public Path newFolder() {
    return scratch.newFolder();
  }

  public void note(String text) {
    notes.add(text);
  }

  public List<String> notes() {
    return List.copyOf(notes);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Builds and checks the ciphers for this machine. The runs have no figures yet. */
  public List<Run> prepareOnHost(Plan plan) throws InterruptedException {
    if (!settings.platforms().contains(Platform.HOST)) {
      return List.of();
    }
    Optional<HostCompiler> compiler =
        ifAvailable(
            "C was left out on this machine. Install gcc or clang, or set CC. ",
            () -> new HostCompiler(settings.compiler(), Sources.unpackInto(scratch), scratch));
    compiler.ifPresent(it -> note("The C compiler is " + it.name() + "."));
    List<Plan.Build> builds =
        plan.builds(entries.stream().filter(it -> !it.isC() || compiler.isPresent()).toList());
    return new Stage("Building and checking", builds.size(), settings.onProgress())
        .inParallel(
            builds,
            build -> {
              Entry entry = build.entry();
              Engine engine =
                  entry.isC()
                      ? compiler.orElseThrow().build(entry, build.level())
                      : new JavaEngine(entry);
              String check = checker.check(engine, Integer.MAX_VALUE);
              Steps.runChecked(engine, plan.jobs().apply(entry));
              return new Run(settings.hostName(), engine, check, List.of(), List.of());
            });
  }

  public List<Run> onHost(Plan plan, int rounds) throws InterruptedException {
    HostTimer timer = new HostTimer(settings);
    for (Run run : prepareOnHost(plan)) {
      timer.add(run.engine(), run.check(), plan.jobs().apply(run.entry()));
    }
    if (timer.rushesJava()) {
      warnings.add(
          "--quick gives Java's compiler too little time, so Java's figures may be several times"
              + " too slow. Rank them only from the full form.");
    }
    return timer.measure(rounds);
  }

  /** Only the ciphers in C take part. */
  public List<Run> onAvr(Plan plan) throws InterruptedException {
    if (!settings.platforms().contains(Platform.ATMEGA328P)) {
      return List.of();
    }
    Optional<AvrCompiler> available =
        ifAvailable(
            "The ATmega328P was left out. ", () -> new AvrCompiler(Sources.unpackInto(scratch)));
    if (available.isEmpty()) {
      return List.of();
    }
    List<Plan.Build> builds = plan.builds(entries.stream().filter(Entry::isC).toList());
    try (AvrCompiler compiler = available.get()) {
      return new Stage("Simulating the ATmega328P", builds.size(), settings.onProgress())
          .inParallel(builds, build -> simulate(compiler, build, plan));
    }
  }

  private Run simulate(AvrCompiler compiler, Plan.Build build, Plan plan) {
    try {
      AvrCompiler.Program program = compiler.build(build.entry(), build.level());
      String check =
          checker.check(program, settings.quick() ? QUICK_AVR_VECTORS : FULL_AVR_VECTORS);
      return AvrTimer.measure(program, check, plan.jobs().apply(build.entry()));
    } catch (PrisecException e) {
      throw new UnavailableException(
          "On the ATmega328P, with " + build.entry().name() + ": " + e.getMessage(), e);
    }
  }

  private <T> Optional<T> ifAvailable(String warning, Supplier<T> compiler) {
    try {
      return entries.stream().anyMatch(Entry::isC) ? Optional.of(compiler.get()) : Optional.empty();
    } catch (UnavailableException e) {
      warnings.add(warning + e.getMessage());
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    scratch.close();
  }
}
