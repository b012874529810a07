package org.ubipri.prisec.bench.internal.energy;

import java.util.List;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.bench.internal.measure.Contender;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.profile.Origin;
import tools.jackson.databind.node.ObjectNode;

/** Energy as a stated power times the measured time. It is never passed off as a measurement. */
public record Estimate(double watts) {
  private static final String SOURCE = "stated-power";

  public Estimate {
    if (!(watts >= 1e-6 && watts <= 1e6)) {
      throw new InvalidInputException(
          "The power must be between 0.000001 and 1000000 watts, not " + watts + ".");
    }
  }

  public void addTo(ProfileDocument document, List<Contender> contenders) {
    document.source(SOURCE, "Not measured: a stated " + watts + " W, times the measured time.");
    for (Contender contender : contenders) {
      ObjectNode energy =
          ProfileDocument.series(Origin.ESTIMATED, SOURCE).put("milliwatts", 1e3 * watts);
      document.figure(contender.cipher(), contender.backend().name()).set("energy", energy);
    }
  }
}
