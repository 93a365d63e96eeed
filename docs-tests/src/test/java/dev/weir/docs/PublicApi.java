package dev.weir.docs;

import static java.lang.reflect.Modifier.isProtected;
import static java.lang.reflect.Modifier.isPublic;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.ext.gfm.tables.TableBody;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TableRow;
import org.commonmark.node.Heading;
import org.commonmark.node.Node;

/** Compares the table under a page's "Public API" heading with the compiled types. */
final class PublicApi {

  private PublicApi() {}

  /** The full names of the table's types. */
  static List<String> listedIn(Page page) {
    List<String> names = new ArrayList<>();
    for (TableRow row : rowsIn(page)) {
      List<String> cells = Page.within(row, TableCell.class).map(Page::text).toList();
      for (String type : cells.get(2).split(",", -1)) {
        names.add(cells.get(1) + "." + type.strip());
      }
    }
    return names;
  }

  static List<String> brokenPromises(List<String> listed) {
    List<String> broken = new ArrayList<>();
    Set<Class<?>> promised = new LinkedHashSet<>();
    for (String name : listed) {
      try {
        Class<?> type = Class.forName(name, false, PublicApi.class.getClassLoader());
        if (!isPublic(type.getModifiers())) {
          broken.add(name + " is not public");
        }
        withNested(type).forEach(promised::add);
      } catch (ClassNotFoundException e) {
        broken.add(name + " does not exist");
      }
    }
    for (Class<?> type : promised) {
      leaks(type.getName(), declarationOf(type), promised).forEach(broken::add);
      membersOf(type)
          .flatMap(m -> leaks(type.getName() + "#" + nameOf(m), signatureOf(m), promised))
          .forEach(broken::add);
    }
    return broken;
  }

  private static List<TableRow> rowsIn(Page page) {
    return Page.within(page.document(), Heading.class)
        .filter(heading -> Page.text(heading).equals("Public API"))
        .flatMap(
            heading ->
                Stream.iterate(
                    heading.getNext(),
                    node -> node != null && !(node instanceof Heading),
                    Node::getNext))
        .filter(TableBlock.class::isInstance)
        .flatMap(table -> Page.within(table, TableBody.class))
        .flatMap(body -> Page.within(body, TableRow.class))
        .toList();
  }

  private static Stream<Class<?>> withNested(Class<?> type) {
    return Stream.concat(
        Stream.of(type),
        Stream.of(type.getDeclaredClasses())
            .filter(nested -> isVisible(nested.getModifiers()))
            .flatMap(PublicApi::withNested));
  }

  /** Inherited members need no look: their supertype is either promised or a leak itself. */
  private static Stream<Member> membersOf(Class<?> type) {
    return Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Stream::of)
        .filter(member -> isVisible(member.getModifiers()) && !member.isSynthetic());
  }

  private static boolean isVisible(int modifiers) {
    return isPublic(modifiers) || isProtected(modifiers);
  }

  private static String nameOf(Member member) {
    return member instanceof Field || member instanceof Method ? member.getName() : "new";
  }

  private static Stream<Type> declarationOf(Class<?> type) {
    return all(
        type.getTypeParameters(),
        type.getGenericInterfaces(),
        new Type[] {type.getGenericSuperclass()});
  }

  private static Stream<Type> signatureOf(Member member) {
    if (member instanceof Executable call) {
      return all(
          call.getTypeParameters(),
          call.getGenericParameterTypes(),
          call.getGenericExceptionTypes(),
          new Type[] {call instanceof Method method ? method.getGenericReturnType() : null});
    }
    return Stream.of(((Field) member).getGenericType());
  }

  private static Stream<String> leaks(String place, Stream<Type> types, Set<Class<?>> promised) {
    Set<Type> seen = new HashSet<>();
    return types
        .flatMap(type -> classesIn(type, seen))
        .filter(type -> type.getName().startsWith("dev.weir.") && !promised.contains(type))
        .map(type -> place + " exposes " + type.getName());
  }

  /** A bound may name its own variable, so each type is followed once. */
  private static Stream<Class<?>> classesIn(Type type, Set<Type> seen) {
    if (!seen.add(type)) {
      return Stream.empty();
    }
    return type instanceof Class<?> plain && !plain.isArray()
        ? Stream.of(plain)
        : partsOf(type).flatMap(part -> classesIn(part, seen));
  }

  private static Stream<Type> partsOf(Type type) {
    if (type instanceof ParameterizedType generic) {
      return all(
          generic.getActualTypeArguments(),
          new Type[] {generic.getRawType(), generic.getOwnerType()});
    } else if (type instanceof WildcardType wildcard) {
      return all(wildcard.getUpperBounds(), wildcard.getLowerBounds());
    } else if (type instanceof TypeVariable<?> variable) {
      return Stream.of(variable.getBounds());
    } else if (type instanceof GenericArrayType array) {
      return Stream.of(array.getGenericComponentType());
    }
    return Stream.of(((Class<?>) type).getComponentType());
  }

  private static Stream<Type> all(Type[]... groups) {
    return Stream.of(groups).flatMap(Stream::of).filter(Objects::nonNull);
  }
}
