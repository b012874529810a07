package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Base64;
import org.ubipri.prisec.cli.Main;

/**
 * Runs many commands in one JVM. Each line of input holds the tab-separated arguments of one. It is
 * answered by a line with the exit code and the output in Base64; errors go to standard error.
 */
public final class Commands {
  private Commands() {}

  public static void main(String[] args) {
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(Commands::run);
  }

  private static void run(String line) {
    StringWriter out = new StringWriter();
    int code =
        Main.run(line.split("\t"), new PrintWriter(out), new PrintWriter(System.err, true, UTF_8));
    System.out.println(
        code + "\t" + Base64.getEncoder().encodeToString(out.toString().getBytes(UTF_8)));
  }
}
