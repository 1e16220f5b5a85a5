package dev.slidegate.internal.rule;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The requests to which the filter applies a policy. No methods means all of them. */
public record Route(
    List<String> paths,
    List<String> excludePaths,
    Set<String> methods,
    boolean afterAuthentication) {

  @Override
  public String toString() {
    return (methods.isEmpty() ? "" : String.join(",", new TreeSet<>(methods)) + " ")
        + String.join(", ", paths)
        + (excludePaths.isEmpty() ? "" : " except " + String.join(", ", excludePaths));
  }
}
