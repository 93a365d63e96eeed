/** What a limiter adds to a request of a Spring Boot application, under wrk. */
@NullMarked
package dev.weir.benchmarks.http;

import org.jspecify.annotations.NullMarked;
