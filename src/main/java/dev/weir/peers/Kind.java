package dev.weir.peers;

/** What a message is. Its ordinal is sent, so new kinds go at the end. */
enum Kind {
  ANSWER,
  CHANGES,
  CHANGES_APPLIED,
  QUESTIONS,
  FETCH_USE,
  USE_PART,
  CATCH_UP,
  SHARED_ENTRIES,
  SHARED_FETCH,
  SHARED_DIGEST
}
