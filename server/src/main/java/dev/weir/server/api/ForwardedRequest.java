package dev.weir.server.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.server.http.Problem;
import dev.weir.server.http.Request;
import dev.weir.server.http.Response;
import dev.weir.server.http.Target;
import dev.weir.spring.KeyResolver;
import dev.weir.spring.rule.Exchange;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

/** The request that a proxy describes in X-Forwarded-* headers, as rules see it. */
final class ForwardedRequest implements Exchange {

  private static final int MAX_PATH_KIB = 8;
  private static final AsciiString METHOD = AsciiString.cached("X-Forwarded-Method");
  private static final AsciiString HOST = AsciiString.cached("X-Forwarded-Host");
  private static final AsciiString URI = AsciiString.cached("X-Forwarded-Uri");
  private static final Pattern NOT_ASCII = Pattern.compile("[^\\x00-\\x7F]+");
  private static final Pattern FORM = Pattern.compile("(?i)form-urlencoded|multipart/");

  private final Request call;
  private final Response response;
  private final String method;
  private final String uri;
  private final String path;

  /** Throws a {@link Problem} if the proxy has left out what the policies need. */
  ForwardedRequest(Request call, Response response, boolean needsMethod) {
    this.call = call;
    this.response = response;
    boolean hasMethod = needsMethod || call.headers().contains(METHOD);
    this.method = (hasMethod ? only(call, METHOD) : call.method().name()).toUpperCase(Locale.ROOT);
    this.uri = only(call, URI);
    if (!uri.startsWith("/") && !uri.equals("*")) {
      throw Problem.badRequest(URI + " does not start with a slash. Send only the path and query.");
    }
    int query = uri.indexOf('?');
    String written = query < 0 ? uri : uri.substring(0, query);
    if (written.length() > MAX_PATH_KIB * 1024) {
      throw new Problem(414, "The path in " + URI + " is above " + MAX_PATH_KIB + " KiB.");
    }
    this.path = escaped(written);
  }

  /** A second line may be the client's own, and there is no telling which. */
  private static String only(Request call, AsciiString header) {
    List<String> lines = call.headers().getAll(header);
    if (lines.size() != 1 || lines.get(0).isEmpty()) {
      throw Problem.badRequest(
          header + " is missing or repeated. Have the proxy set it, in place of the client's.");
    }
    return lines.get(0);
  }

  /** nginx passes on raw bytes, which mean the same as their escapes. */
  private static String escaped(String path) {
    return Target.isAscii(path)
        ? path
        : NOT_ASCII.matcher(path).replaceAll(bytes -> UriUtils.encode(bytes.group(), ISO_8859_1));
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public boolean isForwarded() {
    return true;
  }

  @Override
  public String peer() {
    return call.peer();
  }

  @Override
  public List<String> originalHeaderLines(String name) {
    return call.headers().getAll(name);
  }

  @Override
  public @Nullable String header(String name) {
    return call.headers().get(name);
  }

  @Override
  public @Nullable String host() {
    String host = call.headers().get(HOST);
    int port = host == null ? -1 : host.indexOf(':', host.indexOf(']') + 1);
    return host == null || port < 0 ? host : host.substring(0, port);
  }

  /** Null if a form, which the sidecar never sees, might hold the value. */
  @Override
  public @Nullable String parameter(String name) {
    return call.headers().getAll(HttpHeaderNames.CONTENT_TYPE).stream().anyMatch(FORM.asPredicate())
        ? null
        : BackEndQuery.agreedValue(uri, name);
  }

  /** There is no handler: a route reads variables from its own patterns. */
  @Override
  public @Nullable String pathVariable(String name) {
    return null;
  }

  /** Never asked, since start-up refuses such a key. */
  @Override
  public @Nullable String principal() {
    return null;
  }

  /** Never asked, since start-up refuses such a key. */
  @Override
  public @Nullable String keyFrom(KeyResolver resolver) {
    return null;
  }

  @Override
  public void setResponseHeader(String name, String value) {
    response.header(name, value);
  }
}
