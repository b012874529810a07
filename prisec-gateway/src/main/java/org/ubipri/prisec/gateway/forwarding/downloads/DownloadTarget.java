package org.ubipri.prisec.gateway.forwarding.downloads;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a GET asks for.
 *
 * @param route stands for the route's settings, whose headers may change the response
 * @param accept the Content-Format that is asked for, or -1
 */
record DownloadTarget(Object route, Address address, int accept) {

  /** A resource as its upstream knows it, so that a change through any route reaches its copies. */
  record Address(String origin, List<String> path, List<String> query) {
    /** What it takes in memory, roughly. */
    int bytes() {
      return Stream.concat(path.stream(), query.stream())
          .mapToInt(it -> 48 + 2 * it.length())
          .sum();
    }

    /** Without the URI, which is plaintext. */
    @Override
    public String toString() {
      return "Address[" + origin + "]";
    }
  }
}
