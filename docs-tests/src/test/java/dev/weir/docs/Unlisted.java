package dev.weir.docs;

/** A Weir type that is no promise. It is an exception so that {@link Leaky} can also throw it. */
class Unlisted extends Exception {}
