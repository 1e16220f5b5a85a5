package dev.slidegate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PropertyReferenceTest {

  @Test
  void theManualListsEveryPropertyAndNoOther() throws IOException {
    String page = Files.readString(Path.of("../docs/properties.md"));

    assertThat(rows(page, "Policies"))
        .containsExactlyInAnyOrderElementsOf(PropertyName.POLICY_SETTINGS);
    assertThat(rows(page, "General"))
        .containsExactlyInAnyOrderElementsOf(PropertyName.GENERAL_SETTINGS);
  }

  @Test
  void anIdeIsToldOfEveryGeneralPropertyAndOfThePoliciesType() throws IOException {
    String metadata =
        Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));

    assertThat(JsonPath.<List<String>>read(metadata, "properties[?(@.description)].name"))
        .containsAll(PropertyName.GENERAL_SETTINGS.stream().map("slidegate."::concat).toList());
    assertThat(
            JsonPath.<List<String>>read(
                metadata, "properties[?(@.name == 'slidegate.policies')].type"))
        .singleElement()
        .asString()
        .contains(SlidegateProperties.Policy.class.getName());
  }

  private static List<String> rows(String page, String heading) {
    String section = page.split("## " + heading + "\n", 2)[1].split("\n## ", 2)[0];
    return Pattern.compile("(?m)^\\| `([^`]+)`")
        .matcher(section)
        .results()
        .map(row -> row.group(1))
        .toList();
  }
}
