package org.ubipri.prisec.comparison.coap;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.EndpointContext;

/** Runs {@code generator.c}, and checks every reply once the clock has stopped. */
final class Generator {
  static final int CLIENTS = 32;

  /** What is asked of a server. Every reply must be a success, with the payload if it is echoed. */
  record Work(
      Server server,
      List<? extends Script> clients,
      Code method,
      String path,
      int bytes,
      boolean echoed) {
    Work(Server server, List<? extends Script> clients, Code method, String path, int bytes) {
      this(server, clients, method, path, bytes, true);
    }
  }

  record Server(InetSocketAddress address, ProcessHandle process) {
    Server(ServerProcess process) {
      this(process.address(), process.handle());
    }

    Duration cpuTime() {
      return process.info().totalCpuDuration().orElseThrow();
    }
  }

  record Turn(double perSecond, double cpuMicros, double p99Millis) {}

  private final Path program;
  private final Path requests;
  private final Path replies;

  Generator(Path folder) throws IOException, InterruptedException {
    program = folder.resolve("generator");
    requests = folder.resolve("requests");
    replies = folder.resolve("replies");
    run(
        "cc",
        "-std=c99",
        "-D_POSIX_C_SOURCE=200809L",
        "-O2",
        "-Wall",
        "-Wextra",
        "-Wconversion",
        "-Werror",
        "-o",
        program,
        "benchmarks/coap/generator.c");
  }

  ServerProcess bareEcho() throws IOException {
    return new ServerProcess(new ProcessBuilder(program.toString()));
  }

  static String payloadOf(int bytes) {
    return "r".repeat(bytes);
  }

  Turn play(Work work, int each) throws IOException, InterruptedException {
    byte[] payload = payloadOf(work.bytes()).getBytes(US_ASCII);
    write(work, payload, each);
    Duration before = work.server().cpuTime();
    String[] times =
        run(program, work.server().address().getPort(), CLIENTS, each, requests, replies)
            .split(" ", 2);
    Duration spent = work.server().cpuTime().minus(before);
    check(work, work.echoed() ? payload : new byte[0], each);
    double count = (double) CLIENTS * each;
    return new Turn(
        count / Double.parseDouble(times[0]),
        spent.toNanos() / 1e3 / count,
        Double.parseDouble(times[1]));
  }

  private void write(Work work, byte[] payload, int each) throws IOException {
    EndpointContext server = new AddressEndpointContext(work.server().address());
    // Or the disk would write the last turn's files while a server waits for it.
    Files.deleteIfExists(replies);
    Files.deleteIfExists(requests);
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(requests)))) {
      for (Script client : work.clients()) {
        for (int i = 0; i < each; i++) {
          Request request =
              new Request(work.method()).setDestinationContext(server).setPayload(payload);
          request
              .getOptions()
              .addUriPath(work.path())
              .setContentFormat(MediaTypeRegistry.APPLICATION_OCTET_STREAM);
          byte[] datagram = client.next(request);
          out.writeShort(datagram.length);
          out.write(datagram);
        }
      }
    }
  }

  private void check(Work work, byte[] payload, int each) throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(replies)))) {
      for (Script client : work.clients()) {
        for (int i = 0; i < each; i++) {
          Response reply = client.open(in.readNBytes(in.readUnsignedShort()));
          if (reply == null || !reply.isSuccess() || !Arrays.equals(reply.getPayload(), payload)) {
            throw new IllegalStateException("/" + work.path() + " answered " + reply);
          }
        }
      }
    }
  }

  private static String run(Object... command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), US_ASCII);
    if (process.waitFor() != 0) {
      throw new IOException(command[0] + " failed");
    }
    return output;
  }
}
