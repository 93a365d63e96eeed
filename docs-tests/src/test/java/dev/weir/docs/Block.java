package dev.weir.docs;

/** A fenced code block, whose opening fence stands on {@code line} of the page. */
record Block(String page, int line, String code) {
  @Override
  public String toString() {
    return page + ":" + line;
  }
}
