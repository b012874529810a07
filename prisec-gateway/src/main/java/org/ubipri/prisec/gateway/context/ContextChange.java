package org.ubipri.prisec.gateway.context;

import org.jspecify.annotations.Nullable;

/**
 * A new context, as it was typed. Null keeps a value.
 *
 * @param level an access level, or {@code rules}
 * @param expires when the environment becomes unknown: a length of time, or a time with its offset
 */
public record ContextChange(
    @Nullable String level, @Nullable String environment, @Nullable String expires) {}
