/**
 * Runs C on a simulated ATmega328P. The firmware measures itself through {@code
 * prisec-device/bench/harness.h}, so a real board gives the same report. This serves the {@code
 * prisec} command, and is not public API.
 */
@NullMarked
package org.ubipri.prisec.avr;

import org.jspecify.annotations.NullMarked;
