package dev.weir.docs;

import java.util.List;
import java.util.function.Supplier;

/**
 * Exposes {@link Unlisted} in every way that {@link PublicApiTest} must catch, and some harmless.
 */
public abstract class Leaky implements Supplier<List<Unlisted>> {

  public Unlisted field;

  protected Leaky(Unlisted parameter) {}

  public abstract Unlisted result();

  protected abstract void array(Unlisted[][] parameter);

  public abstract List<? extends Unlisted>[] upperBound();

  public abstract void lowerBound(List<? super Unlisted> parameter);

  public abstract <T extends Unlisted & Comparable<T>> void variable(T parameter);

  public abstract void thrown() throws Unlisted;

  public abstract Nested harmless();

  abstract Unlisted packagePrivate();

  public interface Nested {
    Unlisted result();

    class Subclass extends Unlisted {}
  }

  interface Hidden {
    Unlisted result();
  }
}
