package org.ubipri.prisec.cli.demo;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.DeviceReport;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Offer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec demo}. */
@Command(
    name = "demo",
    description = "Send a reading over protected CoAP as a user goes from place to place.",
    footer = {"  prisec demo", "  prisec demo --backend java --json"})
public final class DemoCommand implements Callable<Integer> {
  private static final List<String> PHONES =
      List.of("galaxy-core-prime", "redmi-note-3", "redmi-note-3-soft-aes");
  private static final AccessContext APARTMENT =
      AccessContext.of(AccessLevel.ADMIN, Environment.PRIVATE);
  private static final AccessContext OFFICE =
      AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
  private static final AccessContext THEATRE =
      AccessContext.of(AccessLevel.GUEST, Environment.PUBLIC);
  private static final AccessContext SERVER_ROOM =
      AccessContext.of(AccessLevel.BLOCKED, Environment.RESTRICTED);

  private record Tour(String device, String profile, List<TourStop> steps) {}

  @Mixin private final BackendOption backend = new BackendOption();
  @Mixin private final Output output = new Output();

  private final BackendWitness witness = new BackendWitness();

  @Override
  public Integer call() throws IOException {
    Prisec machine = Prisec.builder().nativeMode(backend.mode()).build();
    Backends watched = witness.watch(Wiring.backendsOf(machine));
    List<Tour> tours = new ArrayList<>();
    Path folder = scratchFolder();
    try (Campus campus = new Campus(machine, folder)) {
      tours.add(
          tour("This machine", Wiring.choose(Prisec.builder(), watched).build(), machine, campus));
      for (String phone : PHONES) {
        Prisec device =
            Wiring.choose(Prisec.builder(), watched).profile(Profile.named(phone)).build();
        tours.add(tour(phone, device, machine, campus));
      }
    } finally {
      delete(folder);
    }
    output.print(() -> json(machine, tours), out -> print(machine, tours, out));
    return ExitCode.DONE;
  }

  private Tour tour(String name, Prisec device, Prisec server, Campus campus) {
    Offer offer = device.offer();
    try (Visitor visitor = new Visitor(name, device, offer, witness, server, campus);
        Visitor leaOnly =
            new Visitor(
                name + " with LEA",
                device,
                offer.withCiphersNamed("LEA"),
                witness,
                server,
                campus)) {
      return new Tour(
          name,
          DeviceReport.describe(device.profileMatch()),
          List.of(
              visitor.visit("Apartment", APARTMENT),
              visitor.visit("Office", OFFICE),
              visitor.visit("Theatre", THEATRE),
              visitor.visit("Server room", SERVER_ROOM),
              leaOnly.visit("Office, LEA only", OFFICE)));
    }
  }

  private static void print(Prisec machine, List<Tour> tours, PrintWriter out) {
    DeviceReport.table(machine.capabilities(), machine.profileMatch()).print(out);
    out.printf(
        "%nEach step posts %s to a server on loopback, and shows the request's bytes.%n",
        Visitor.READING);
    out.println(
        "A phone's profile ranks the ciphers as on that phone; this machine computes them.");
    Table summary = new Table(row("Device", tours.get(0), TourStop::place));
    for (Tour tour : tours) {
      out.printf("%n== %s ==%n  Profile: %s%n", tour.device(), tour.profile());
      tour.steps().forEach(step -> step.print(out));
      summary.row(
          (Object[]) row(tour.device(), tour, step -> Objects.toString(step.cipher(), "refused")));
    }
    out.println();
    summary.print(out);
  }

  private static String[] row(String first, Tour tour, Function<TourStop, String> cell) {
    return Stream.concat(Stream.of(first), tour.steps().stream().map(cell)).toArray(String[]::new);
  }

  private static ObjectNode json(Prisec machine, List<Tour> tours) {
    return JsonOutput.object()
        .set("machine", DeviceReport.json(machine.capabilities(), machine.profileMatch()))
        .set(
            "devices",
            JsonOutput.array(
                tours,
                tour ->
                    JsonOutput.object()
                        .put("device", tour.device())
                        .put("profile", tour.profile())
                        .set("steps", JsonOutput.array(tour.steps(), TourStop::json))));
  }

  private static Path scratchFolder() {
    try {
      return Files.createTempDirectory("prisec-demo");
    } catch (IOException e) {
      throw PrivateFiles.failure(
          "create a folder in", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
