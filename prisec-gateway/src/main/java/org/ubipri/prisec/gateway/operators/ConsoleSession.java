package org.ubipri.prisec.gateway.operators;

import java.time.Instant;

/** A sign-in to the console. It has the rights of its token, for as long as that exists. */
public record ConsoleSession(String hash, Token token, Instant startedAt, Instant usedAt) {}
