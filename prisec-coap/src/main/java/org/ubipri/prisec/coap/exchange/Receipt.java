package org.ubipri.prisec.coap.exchange;

/**
 * Names an unsafe request, and every copy of it, among those of its device.
 *
 * @param series the same for many requests in a row, so that a set of them takes little room
 * @param number counts up within the series, and is never negative
 * @see CopyCheck
 */
public record Receipt(long series, long number) {}
