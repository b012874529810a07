package org.ubipri.prisec.distribution;

import java.util.List;
import org.cyclonedx.model.License;
import org.jspecify.annotations.Nullable;

/** A jar with its terms, and with what it holds of others. */
record Item(Jar jar, List<License> licences, @Nullable String copyright, List<Part> parts) {}
