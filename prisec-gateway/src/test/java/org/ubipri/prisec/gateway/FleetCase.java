package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.context.Enrolment;

/** Replicas on one PostgreSQL database, and a record of the numbers that they have handed out. */
@Tag("slow")
abstract class FleetCase {
  @TempDir Path folder;
  final Deque<AutoCloseable> open = new ArrayDeque<>();
  final BitSet used = new BitSet();
  String settings;
  Node a;
  Node b;
  Enrolment lamp;

  void startTwo(String database) throws IOException {
    settings = database;
    a = node("a", null);
    lamp = a.enrol("lamp");
    b = node("b", a).start();
    a.start();
  }

  Node node(String name, Node first) throws IOException {
    Node node = new Node(folder.resolve(name), settings, first);
    open.push(node);
    return node;
  }

  void use(Node node) {
    for (int count : new int[] {64, 128, 256}) {
      int first = Math.toIntExact(node.memory.contexts.reserve(lamp, count));
      synchronized (used) {
        assertThat(used.get(first, first + count).cardinality()).as("used twice").isZero();
        used.set(first, first + count);
      }
    }
  }

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable part : open) {
      part.close();
    }
  }
}
