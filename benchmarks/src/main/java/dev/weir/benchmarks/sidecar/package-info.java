/** The sidecar's jar under load, beside Tomcat and nginx. */
@NullMarked
package dev.weir.benchmarks.sidecar;

import org.jspecify.annotations.NullMarked;
