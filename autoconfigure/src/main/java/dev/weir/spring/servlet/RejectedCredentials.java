package dev.weir.spring.servlet;

import dev.weir.spring.rule.Tab;
import org.springframework.context.ApplicationListener;
import org.springframework.security.authentication.event.AbstractAuthenticationFailureEvent;

/** Makes credentials that Spring Security rejects count as a 401, even in a controller. */
public final class RejectedCredentials
    implements ApplicationListener<AbstractAuthenticationFailureEvent> {

  private final RequestTabs tabs;

  public RejectedCredentials(RequestTabs tabs) {
    this.tabs = tabs;
  }

  @Override
  public void onApplicationEvent(AbstractAuthenticationFailureEvent event) {
    Tab tab = tabs.tab();
    if (tab != null) {
      tab.noteRejectedCredentials();
    }
  }

  /** The request is known only on its own thread. */
  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }
}
