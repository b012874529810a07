package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.ubipri.prisec.device.Capabilities;

/** Runs the parts that are asked for. A missed target is printed; only a fault fails the run. */
public final class Comparison {
  private static final String USAGE =
      """
      Usage: benchmarks/coap/compare [--quick | --smoke | --long] [PART...]
        --quick  fewer rounds and fewer cases
        --smoke  only checks that every part works; its times mean nothing
        --long   soaks with twenty million requests
      Parts, by default all:
        cost        time and allocation of one unprotect and protect, beside cf-oscore
        rates       the gateway and the embedded server, forwarding too, beside a bare UDP echo
        throughput  Java clients and a server together, beside plain Californium, DTLS and cf-oscore
        locks       where threads wait for a lock under that load
        overhead    bytes added to a request
        memory      100,000 idle grants
        soak        millions of requests, through a grant's message limit
        gateway     the packaged gateway: 100,000 devices, and five million requests
        replica     the same on a PostgreSQL of its own: what a grant and a request cost each
        million     a million devices, a tenth of them active, on SQLite and on PostgreSQL
        backlog     the heap with a thousand and with a million queued messages\
      """;

  private enum Part {
    COST,
    RATES,
    THROUGHPUT,
    LOCKS,
    OVERHEAD,
    MEMORY,
    SOAK,
    GATEWAY,
    REPLICA,
    MILLION,
    BACKLOG;

    void run(Effort effort) throws IOException, InterruptedException {
      switch (this) {
        case COST -> ProtectionCost.run(effort);
        case RATES -> Jvm.run(Jvm.TIMING, Rates.class, effort);
        case THROUGHPUT -> Jvm.run(Jvm.TIMING, Throughput.class, effort);
        case LOCKS -> Jvm.run(Jvm.TIMING, Locks.class, effort);
        case OVERHEAD -> Jvm.run(Jvm.TIMING, Overhead.class);
        case MEMORY -> IdleGrants.run(effort);
        case SOAK -> Jvm.run(Jvm.TIMING, Soak.class, effort);
        case GATEWAY -> Jvm.run(Jvm.TIMING, GatewayLoad.class, effort);
        case REPLICA -> Jvm.run(Jvm.TIMING, ReplicaLoad.class, effort);
        case MILLION -> Jvm.run(Jvm.TIMING, Million.class, effort);
        case BACKLOG -> Jvm.run(Jvm.TIMING, Backlog.class, effort);
      }
    }
  }

  private Comparison() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Effort effort = Effort.FULL;
    Set<Part> parts = EnumSet.noneOf(Part.class);
    for (String argument : arguments) {
      switch (argument) {
        case "--smoke" -> effort = Effort.SMOKE;
        case "--quick" -> effort = Effort.QUICK;
        case "--long" -> effort = Effort.LONG;
        case "--help" -> {
          System.out.println(USAGE);
          return;
        }
        default -> {
          try {
            parts.add(Part.valueOf(argument.toUpperCase(Locale.ROOT)));
          } catch (IllegalArgumentException e) {
            System.err.println("Unknown argument " + argument + "\n" + USAGE);
            System.exit(2);
          }
        }
      }
    }
    System.out.println(Capabilities.detect() + "; Java " + Runtime.version());
    if (effort == Effort.SMOKE) {
      System.out.println("This is a smoke test: its figures say nothing about the targets.");
    }
    try {
      for (Part part : parts.isEmpty() ? EnumSet.allOf(Part.class) : parts) {
        part.run(effort);
      }
    } catch (Jvm.Failure e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}
