package org.ubipri.prisec.gateway.requests;

/** A body, with the number of its CoAP Content-Format. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Payload(int format, byte[] bytes) {}
