package dev.weir.docs;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles Java blocks against the test's class path, from outside Weir's packages.
 *
 * <p>Each block becomes the body of a class or, if it does not parse as one, of a method. The class
 * extends the one in example-application.txt. All that is added goes on the line of the opening
 * fence, so that an error's line is easily turned into the page's.
 */
final class ExampleCompiler {

  private static final Path RESOURCES = Path.of("src/test/resources");
  private static final String IMPORTS =
      Page.read(RESOURCES.resolve("example-imports.txt")).replaceAll("\\R", " ");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;");
  private static final List<String> OPTIONS = List.of("-proc:none", "-Xlint:deprecation,unchecked");

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);

  /** Errors and warnings, each as PAGE:LINE: MESSAGE. */
  static List<String> problemsIn(List<Block> examples) throws IOException {
    ExampleCompiler compiler = new ExampleCompiler();
    try (var unused = compiler.files) {
      return compiler.compile(examples);
    }
  }

  private List<String> compile(List<Block> examples) throws IOException {
    Block application =
        new Block(
            "example-application.txt", 0, Page.read(RESOURCES.resolve("example-application.txt")));
    List<Source> sources = new ArrayList<>();
    sources.add(new Source("Application", application, "", ""));
    for (Block example : examples) {
      String name = "Example" + sources.size();
      String type = "class " + name + " extends Application {";
      Source members = new Source(name, example, type, "}");
      sources.add(
          parses(members)
              ? members
              : new Source(name, example, type + " void run() throws Exception {", "}}"));
    }
    var found = new DiagnosticCollector<JavaFileObject>();
    task(sources, found).analyze();
    return found.getDiagnostics().stream().map(ExampleCompiler::describe).toList();
  }

  private boolean parses(Source source) throws IOException {
    var found = new DiagnosticCollector<JavaFileObject>();
    task(List.of(source), found).parse();
    return found.getDiagnostics().isEmpty();
  }

  private JavacTask task(List<Source> sources, DiagnosticCollector<JavaFileObject> found) {
    return (JavacTask) javac.getTask(null, files, found, OPTIONS, null, sources);
  }

  private static String describe(Diagnostic<? extends JavaFileObject> problem) {
    String message = problem.getMessage(Locale.ROOT);
    return problem.getSource() instanceof Source source
        ? "%s:%d: %s"
            .formatted(
                source.block.page(), source.block.line() + problem.getLineNumber() - 1, message)
        : message;
  }

  private static final class Source extends SimpleJavaFileObject {
    private final Block block;
    private final String text;

    Source(String name, Block block, String before, String after) {
      super(URI.create("example:///" + name + ".java"), Kind.SOURCE);
      this.block = block;
      String ownImports =
          IMPORT
              .matcher(block.code())
              .results()
              .map(MatchResult::group)
              .collect(Collectors.joining());
      String body = IMPORT.matcher(block.code()).replaceAll("");
      this.text = IMPORTS + ownImports + before + "\n" + body + after;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }
  }
}
