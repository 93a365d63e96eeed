package dev.weir.docs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TableRow;
import org.commonmark.node.Code;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Compares the pages' tables with the configuration metadata in Weir's jars.
 *
 * <p>A reference table is headed "weir.GROUP.* | Default", or "Property | Default" if its rows have
 * whole names. NAME stands for the name of a policy or a tier.
 */
final class PropertyReference {

  private static final Pattern NAME = Pattern.compile("^weir(\\.[\\w*-]+)+");
  private static final Pattern WORD = Pattern.compile("\\w+([.-]\\w+)*");

  private final Map<String, JsonNode> metadata = new TreeMap<>();

  private record Row(String page, String property, TableCell defaultValue) {}

  PropertyReference() throws IOException {
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      String json = file.getContentAsString(UTF_8);
      if (json.contains("\"weir.")) {
        for (JsonNode property : JsonMapper.shared().readTree(json).path("properties")) {
          metadata.put(property.path("name").asString(), property);
        }
      }
    }
    metadata.keySet().removeIf(name -> !name.startsWith("weir."));
  }

  List<String> driftIn(List<Page> pages) {
    List<Row> rows = pages.stream().flatMap(PropertyReference::rows).toList();
    List<String> drift = new ArrayList<>();
    for (String property : metadata.keySet()) {
      long count = rows.stream().filter(row -> row.property().equals(property)).count();
      if (count != 1) {
        drift.add("%s has %d rows".formatted(property, count));
      }
    }
    for (Row row : rows) {
      JsonNode property = metadata.get(row.property());
      if (property == null) {
        drift.add("%s: %s does not exist".formatted(row.page(), row.property()));
      } else if (!agrees(row.defaultValue(), property)) {
        drift.add(
            "%s: %s does not default to %s"
                .formatted(row.page(), row.property(), Page.text(row.defaultValue())));
      }
    }
    List<String> meters = pages.stream().flatMap(PropertyReference::meters).toList();
    for (Page page : pages) {
      mentions(page)
          .filter(name -> !meters.contains(name) && !isPropertyOrGroup(name))
          .forEach(name -> drift.add("%s: %s does not exist".formatted(page.path(), name)));
    }
    return drift.stream().distinct().toList();
  }

  /** A default that start-up works out is told in words. Its values must be the description's. */
  private static boolean agrees(TableCell cell, JsonNode property) {
    String written = Page.text(cell);
    if (property.has("defaultValue")) {
      return written.equals(property.get("defaultValue").asString());
    }
    Stream<String> values =
        written.matches("\\d\\S*|true|false")
            ? Stream.of(written)
            : Page.within(cell, Code.class).map(Code::getLiteral);
    List<String> described =
        WORD.matcher(property.path("description").asString())
            .results()
            .map(MatchResult::group)
            .toList();
    return values.allMatch(described::contains);
  }

  private boolean isPropertyOrGroup(String name) {
    String starred = name.replaceAll("\\.(policies|tiers)\\.[^.]+", ".$1.*");
    String group = starred.replaceFirst("\\.\\*$", "") + ".";
    return metadata.keySet().stream().anyMatch(property -> (property + ".").startsWith(group));
  }

  private static Stream<Row> rows(Page page) {
    return tables(page)
        .filter(table -> table.get(0).size() > 1 && heading(table, 1).equals("Default"))
        .filter(table -> heading(table, 0).matches("Property|weir\\..*"))
        .flatMap(
            table -> {
              String group = heading(table, 0).replaceFirst("^Property$|\\*$", "");
              return table.stream()
                  .skip(1)
                  .map(row -> new Row(page.path(), property(group, row.get(0)), row.get(1)));
            });
  }

  private static String property(String group, TableCell cell) {
    return (group + Page.text(cell)).replaceFirst("\\.NAME\\.\\*$", "").replace("NAME", "*");
  }

  /** Meters' names look like properties. */
  private static Stream<String> meters(Page page) {
    return tables(page)
        .filter(table -> heading(table, 0).equals("Meter"))
        .flatMap(table -> table.stream().map(row -> Page.text(row.get(0))));
  }

  /** Every weir.* name in any table. */
  private static Stream<String> mentions(Page page) {
    return Page.within(page.document(), TableBlock.class)
        .flatMap(table -> Page.within(table, Code.class))
        .flatMap(code -> NAME.matcher(code.getLiteral()).results())
        .map(MatchResult::group);
  }

  private static Stream<List<List<TableCell>>> tables(Page page) {
    return Page.within(page.document(), TableBlock.class)
        .map(
            table ->
                Page.within(table, TableRow.class)
                    .map(row -> Page.within(row, TableCell.class).toList())
                    .toList());
  }

  private static String heading(List<List<TableCell>> table, int column) {
    return Page.text(table.get(0).get(column));
  }
}
