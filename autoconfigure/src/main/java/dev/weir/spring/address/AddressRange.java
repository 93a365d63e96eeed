package dev.weir.spring.address;

import com.github.jgonian.ipmath.Ipv6;
import com.github.jgonian.ipmath.Ipv6Range;
import java.math.BigInteger;

/** One configured address or CIDR block. */
public final class AddressRange {

  private final IpAddress first;
  private final IpAddress last;

  private AddressRange(Ipv6Range range) {
    this.first = addressOf(range.start());
    this.last = addressOf(range.end());
  }

  /**
   * Reads {@code 192.168.1.7}, {@code 10.0.0.0/8} or {@code 2001:db8::/32}. Host bits are ignored.
   *
   * @throws IllegalArgumentException with the cause and the fix
   */
  public static AddressRange parse(String text) {
    int slash = text.indexOf('/');
    String host = (slash < 0 ? text : text.substring(0, slash)).strip();
    // Commons IP Math's own parser takes 1..2.3 for an address, so it is given numbers.
    IpAddress address = IpAddress.parse(host);
    if (address == null) {
      throw new IllegalArgumentException(
          "it is not an IP address or a CIDR block. Write it like 192.168.1.7, 10.0.0.0/8 or"
              + " 2001:db8::/32; host names, ports and wildcards are not read.");
    }
    boolean dotted = host.indexOf(':') < 0;
    if (dotted && !address.isPlainIpv4(host)) {
      throw new IllegalArgumentException(
          "some programs read a leading zero as octal. Write the address as " + address + ".");
    }
    int width = dotted ? 32 : 128;
    int length = slash < 0 ? width : prefixLength(text.substring(slash + 1).strip(), width);
    int bits = 128 - width + length;
    Ipv6 number = Ipv6.of(new BigInteger(1, address.bytes()));
    return new AddressRange(Ipv6Range.from(number.lowerBoundForPrefix(bits)).andPrefixLength(bits));
  }

  private static int prefixLength(String text, int width) {
    if (!text.matches("[0-9]{1,3}") || Integer.parseInt(text) > width) {
      throw new IllegalArgumentException(
          "the prefix length is not a number from 0 to %d. Write one such as /%d, or none for a single address."
              .formatted(width, width == 32 ? 24 : 64));
    }
    return Integer.parseInt(text);
  }

  private static IpAddress addressOf(Ipv6 number) {
    BigInteger value = number.asBigInteger();
    return new IpAddress(value.shiftRight(64).longValue(), value.longValue());
  }

  IpAddress first() {
    return first;
  }

  IpAddress last() {
    return last;
  }

  boolean isIpv4() {
    return first.isIpv4() && last.isIpv4();
  }
}
