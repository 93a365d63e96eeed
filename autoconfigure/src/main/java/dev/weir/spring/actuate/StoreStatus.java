package dev.weir.spring.actuate;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The store as operators see it. Holds no secret.
 *
 * @param type {@code memory}, {@code redis}, {@code peers} or {@code custom}
 * @param keys null unless this instance holds all of the store's keys
 * @param members null unless the instances form a cluster
 */
public record StoreStatus(
    String type,
    String description,
    boolean shared,
    boolean degraded,
    @Nullable Long keys,
    @Nullable List<String> members) {}
