package dev.weir.browser;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.Keys;

/**
 * What an operator does on the dashboard, in one browser that all tests share. After each test it
 * checks that nothing was asked of another origin, and that no script failed or broke the policy.
 */
final class Board implements AfterEachCallback {

  static final Browser browser = new Browser();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(browser::close));
  }

  private String origin;

  void open(String url) {
    origin = url.substring(0, url.indexOf('/', "http://".length()) + 1);
    browser.driver.get(url);
  }

  void openLive(String url) {
    open(url);
    browser.awaitText("#contact", "Live");
  }

  /** The selector of a policy's row, or with "api, tier gold" of a tier's. */
  static String row(String subject) {
    return "tr:has(" + editButton(subject) + ")";
  }

  static String editButton(String subject) {
    return "[aria-label='Edit " + subject + "']";
  }

  void lookUp(String policy, String key) {
    browser.click("#lookup option[value='" + policy + "']");
    browser.fill("#lookup [name=key]", key + Keys.ENTER);
  }

  void edit(String subject, String limits) {
    browser.click(editButton(subject));
    browser.fill("#editor [name=limits]", limits + Keys.ENTER);
  }

  void drop(String subject) {
    browser.click(editButton(subject));
    browser.click("#editor [data-part=drop]");
    browser.await(row(subject), text -> !text.contains("Overridden"));
  }

  @Override
  public void afterEach(ExtensionContext test) {
    leave();
  }

  void leave() {
    browser.driver.get("about:blank");
    assertThat(browser.requests())
        .anyMatch(url -> url.startsWith(origin))
        .allMatch(url -> url.startsWith(origin) || url.startsWith("data:"));
    // The console also lists the error statuses that the tests provoke.
    assertThat(browser.console()).allMatch(line -> line.contains("Failed to load resource"));
  }
}
