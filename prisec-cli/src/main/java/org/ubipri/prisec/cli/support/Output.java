package org.ubipri.prisec.cli.support;

import java.io.PrintWriter;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --json} option, and the printing of a result in the form that was asked for. */
public final class Output {
  static final String JSON_OPTION = "--json";

  @Option(names = JSON_OPTION, description = "Print one JSON value and nothing else.")
  private boolean json;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  public boolean isJson() {
    return json;
  }

  /** Prints what {@link JsonOutput} takes, or else text for people. */
  public void print(Supplier<Object> asJson, Consumer<PrintWriter> asText) {
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      JsonOutput.print(asJson.get(), out);
    } else {
      asText.accept(out);
    }
  }

  /** Prints a result as JSON, or else lines for people. */
  public void report(Object json, String... lines) {
    print(() -> json, out -> Stream.of(lines).map(Text::printable).forEach(out::println));
  }

  /** Prints a line on standard error, which is for people even with {@code --json}. */
  public void remark(String line) {
    command.commandLine().getErr().println(Text.printable(line));
  }

  public void warn(String warning) {
    remark("prisec: Warning: " + warning);
  }
}
