package dev.weir.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.junit.jupiter.api.Test;

class LinksTest {

  @Test
  void everyRelativeLinkAndAnchorResolves() {
    assertThat(Page.ALL.stream().flatMap(LinksTest::relativeLinks)).isNotEmpty();
    assertThat(Page.ALL.stream().flatMap(LinksTest::broken)).isEmpty();
  }

  @Test
  void aMissingFileImageOrHeadingIsCaught() {
    Page page =
        Page.of(
            "docs/new.md",
            """
            # The `key`'s use
            [good](#the-keys-use) [good](../README.md) [good](configuration.md#keys)
            [bad](gone.md) [bad](#gone) [bad](configuration.md#gone) ![bad](gone.png)
            """);

    assertThat(broken(page))
        .containsExactly(
            "docs/new.md links to gone.md",
            "docs/new.md links to #gone",
            "docs/new.md links to configuration.md#gone",
            "docs/new.md links to gone.png");
  }

  private static Stream<String> broken(Page page) {
    return relativeLinks(page)
        .filter(link -> !resolves(page, link))
        .map(link -> page.path() + " links to " + link);
  }

  private static Stream<URI> relativeLinks(Page page) {
    return Stream.concat(
            Page.within(page.document(), Link.class).map(Link::getDestination),
            Page.within(page.document(), Image.class).map(Image::getDestination))
        .map(URI::create)
        .filter(link -> !link.isAbsolute());
  }

  private static boolean resolves(Page from, URI link) {
    if (link.getPath().isEmpty()) {
      return anchors(from).contains(link.getFragment());
    }
    String target = Path.of(from.path()).resolveSibling(link.getPath()).toString();
    return Files.exists(Page.ROOT.resolve(target))
        && (link.getFragment() == null || anchors(Page.at(target)).contains(link.getFragment()));
  }

  private static List<String> anchors(Page page) {
    IdGenerator ids = IdGenerator.builder().build();
    return Page.within(page.document(), Heading.class)
        .map(heading -> ids.generateId(Page.text(heading)))
        .toList();
  }
}
