package dev.slidegate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.slidegate.internal.text.SettingException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** One configuration, saved and typed in every ordinary way. */
class SpellingsTest {
  private static final String CLEAN =
      """
      slidegate:
        http:
          trusted-proxies: 10.0.0.0/8, 192.0.2.1
        policies:
          my-api:
            paths: /api/**, /v2/{id:\\d{1,3}}
            methods: GET, POST
            limit: 10/1s, 1000/1d
            algorithm: sliding-log
            key: ip
            max-wait: 2s
            mode: "off"
            tier: "#key"
            tiers:
              pro: 100/1s
      """;

  private static Environment environment(PropertySource<?>... strongestFirst) {
    ConfigurableEnvironment environment = new AbstractEnvironment() {};
    Arrays.stream(strongestFirst).forEach(environment.getPropertySources()::addLast);
    return environment;
  }

  private static Settings settings(PropertySource<?>... strongestFirst) {
    return Settings.read(environment(strongestFirst));
  }

  private static String meaning(PropertySource<?>... strongestFirst) {
    Settings settings = settings(strongestFirst);
    return (settings.http()
            + settings.policies().stream()
                .map(
                    policy ->
                        policy.settings()
                            + " "
                            + policy.route()
                            + " "
                            + policy.rule().lookup().tier().text())
                .collect(Collectors.joining()))
        .toLowerCase(Locale.ROOT)
        .replace('_', '-');
  }

  private static PropertySource<?> load(PropertySourceLoader loader, String text)
      throws IOException {
    return loader.load("file", new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8))).get(0);
  }

  private static PropertySource<?> yaml(String text) throws IOException {
    return load(new YamlPropertySourceLoader(), text);
  }

  private static PropertySource<?> variables(String lines) {
    Map<String, Object> values =
        lines
            .lines()
            .map(line -> line.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    return new SystemEnvironmentPropertySource(
        StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, values);
  }

  static Stream<PropertySource<?>> sameMeaning() throws IOException {
    return Stream.of(
        yaml(
            """
            slidegate:
              http:
                trusted-proxies: |
                  10.0.0.0/8

                  192.0.2.1
              policies:
                my-api:
                  paths: |
                    /api/**,
                    /v2/{id:\\d{1,3}}
                  methods: |
                    GET
                    POST
                  limit: |
                    10/1s
                    1,000/1d
                  algorithm: sliding-log
                  key: ip
                  max-wait: 2s
                  mode: "off"
                  tier: "#key"
                  tiers.pro: |
                    100/1s
            """),
        yaml("\ufeff" + CLEAN.replace("\n", "  \r\n")),
        yaml(
            """
            Slidegate:
              HTTP.trustedProxies: [10.1.2.3/8, ' 192.0.2.1 ']
              Policies:
                My_Api:
                  Paths:
                    - api/**
                    - '/v2/{id:\\d{1,3}}'
                  methods: post get
                  LIMIT:
                    - 1,000 per Day
                    - ${absent:10 / sec}
                  algorithm: Sliding Log
                  key: " IP "
                  maxWait: 2 seconds
                  mode: off
                  tier: '#key'
                  tiers: {PRO: 100r/s}
            """),
        load(
            new PropertiesPropertySourceLoader(),
            """
            slidegate.http.trusted-proxies = 10.0.0.0/8 192.0.2.1
            slidegate.policies.my-api.paths[1] = /v2/{id:\\\\d{1,3}}
            slidegate.policies.my-api.paths[0] = "/api/**"
            slidegate.policies.my-api.methods = GET,POST
            slidegate.policies.my-api.limit = "10/1s,1,000/1d"
            slidegate.policies.my-api.algorithm = SLIDING_LOG\s
            slidegate.policies.my-api.key = ip
            slidegate.policies.my-api.max_wait = PT2S
            slidegate.policies.my-api.mode = OFF
            slidegate.policies.my-api.tier = '#key'
            slidegate.policies.my-api.tiers[pro] = 100/1s
            """),
        variables(
            """
            SLIDEGATE_SERVICE_HOST=made by Kubernetes
            SLIDEGATE_HTTP_TRUSTED_PROXIES=10.0.0.0/8,192.0.2.1
            SLIDEGATE_POLICIES_MY_API_PATHS_0=/api/**
            SLIDEGATE_POLICIES_MY_API_PATHS_1=/v2/{id:\\d{1,3}}
            SLIDEGATE_POLICIES_MY_API_METHODS=GET,POST
            SLIDEGATE_POLICIES_MY_API_LIMIT=10/1s,1000/1d
            SLIDEGATE_POLICIES_MY_API_ALGORITHM=slidinglog
            SLIDEGATE_POLICIES_MY_API_KEY=ip
            SLIDEGATE_POLICIES_MY_API_MAX_WAIT=2s
            SLIDEGATE_POLICIES_MY_API_MODE=off
            SLIDEGATE_POLICIES_MY_API_TIER=#key
            SLIDEGATE_POLICIES_MY_API_TIERS_PRO=100/1s
            """));
  }

  @ParameterizedTest
  @MethodSource
  void sameMeaning(PropertySource<?> source) throws IOException {
    assertThat(meaning(source))
        .isEqualTo(meaning(yaml(CLEAN)))
        .contains("10/1s, 1000/1d", "get,post /api/**, /v2/{id:\\d{1,3}}");
  }

  @Test
  void anEnvironmentVariableOverridesAPolicyAndMakesNoSecondOne() throws IOException {
    assertThat(
            meaning(
                variables(
                    "SLIDEGATE_POLICIES_MYAPI_LIMIT=5/1m\nSLIDEGATE_POLICIES_MYAPI_MAXWAIT=1s"),
                yaml(CLEAN.replace("10/1s, 1000/1d", "[10/1s, 1000/1d]"))))
        .isEqualTo(meaning(yaml(CLEAN.replace("10/1s, 1000/1d", "5/1m").replace("2s", "1s"))));
  }

  @ParameterizedTest
  @CsvSource({
    "SLIDEGATE_POLICIES_MYAPI_LIMT, limit",
    "SLIDEGATE_POLICIES_MY_API_LIMT, limit",
    "SLIDEGATE_ENABLE, enabled",
    "SLIDEGATE_POLICY_MYAPI_LIMIT, policies"
  })
  void aMisspeltEnvironmentVariableStopsTheStart(String variable, String meant) {
    assertThatThrownBy(() -> meaning(variables(variable + "=x"), yaml(CLEAN)))
        .hasMessageContaining("Did you mean " + meant + "?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "key: #id | put an expression in quotes",
        "key: {header: X-Key} | no space after a colon"
      })
  void yamlsOwnTrapsAreNamed(String line, String remedy) {
    assertThatThrownBy(() -> meaning(yaml(CLEAN.replace("key: ip", line))))
        .hasMessageContainingAll("slidegate.policies.my-api.key", remedy);
  }

  @Test
  void aNumberIsATiersName() throws IOException {
    String numbered =
        "slidegate.policies.p: {limit: 1/s, tier: '#key', tiers: {1: 10/s, 20: [20/s, 99/m]}}";

    assertThat(meaning(yaml(numbered))).contains("1=10/1s", "20=20/1s, 99/1m");
  }

  @Test
  void aSourceThatCannotListItsNamesSetsWhatAnotherNames() throws IOException {
    Map<String, String> vault =
        Map.of(
            "slidegate.policies.my-api.limit[0]", "5/1s",
            "slidegate.policies.my-api.limit[1]", "1,000/1h",
            "slidegate.policies.my-api.max-queue", "7",
            "slidegate.policies.my-api.tiers.pro", "9/1s",
            "slidegate.http.trusted-proxies", "::1");
    PropertySource<?> unlisted =
        new PropertySource<>("vault") {
          @Override
          public Object getProperty(String name) {
            return vault.get(name);
          }
        };

    assertThat(meaning(unlisted, yaml(CLEAN)))
        .isEqualTo(meaning(new MapPropertySource("listed", Map.copyOf(vault)), yaml(CLEAN)))
        .contains("5/1s, 1000/1h", "maxqueue=7", "pro=9/1s");
    assertThat(meaning(yaml(CLEAN), unlisted)).contains("10/1s, 1000/1d", "maxqueue=7");
  }

  @Test
  void anOverriddenValueIsNotRead() throws IOException {
    assertThat(
            meaning(
                variables("SLIDEGATE_POLICIES_MYAPI_MAXWAIT=2s"),
                yaml(CLEAN.replace("2s", "${absent}"))))
        .isEqualTo(meaning(yaml(CLEAN)));
  }

  @Test
  void emptyTiersAreNoTiers() throws IOException {
    assertThat(settings(yaml("slidegate.policies.p: {limit: 1/s, tiers: {}}")).policies())
        .hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ",\u00a0",
        "\u00a0",
        "\u3000",
        "\u200b, \u200b",
        "\uff0c",
        "\u3001 ",
        "\u2060,\u202f\u200e"
      })
  void pastedSeparatorsSeparate(String separator) throws IOException {
    String pasted =
        CLEAN.replace("/api/**, ", "/api/**" + separator).replace("GET, ", "GET" + separator);

    assertThat(meaning(yaml(pasted))).isEqualTo(meaning(yaml(CLEAN)));
  }

  @Test
  void aJoinerInsideAWordStays() throws IOException {
    String books = "/\u06a9\u062a\u0627\u0628\u200c\u0647\u0627";

    assertThat(meaning(yaml(CLEAN.replace("/api", books)))).contains(books);
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void pastedTextThatCannotWorkIsNamed(CapturedOutput log) throws IOException {
    settings(yaml(CLEAN.replace("/api", "/caf\u00e9")));
    assertThat(log).doesNotContain("WARN");

    settings(
        yaml(CLEAN + "\u00a0\u00a0\u00a0\u00a0login:\n" + "\u00a0".repeat(6) + "limit: 1/1m\n"));
    settings(yaml(CLEAN.replace("/api/**", "/api/\uff0a\uff0a")));
    settings(
        load(
            new PropertiesPropertySourceLoader(),
            "slidegate.policies.menu.limit=1/s\nslidegate.policies.menu.key=ip\nslidegate.policies.menu.paths=/voil\u00e0/**"));

    assertThat(log.getAll())
        .containsPattern("no-break spaces.*\"login\", \"limit\".* - 16:")
        .containsPattern("slidegate.policies.my-api.paths .*FULLWIDTH ASTERISK")
        .containsPattern("slidegate.policies.menu.paths .*ISO 8859-1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "max-wait: 2s | maxWait: 2 | It is set in .* - 11:16",
        "pro: 100/1s | pro: [100] | It is set in .* - 15:15",
        "key: ip | kye: ip | It is set in .* - 10:12",
        "key: ip | cost: 1 | The policy is in .* - 6:14"
      })
  void anErrorNamesItsFileAndLine(String right, String wrong, String place) throws IOException {
    Environment environment = environment(yaml(CLEAN.replace(right, wrong)));

    SettingException error =
        catchThrowableOfType(SettingException.class, () -> Settings.read(environment));

    assertThat(Origins.describe(error, environment)).containsPattern(place);
  }

  @ParameterizedTest
  @ValueSource(strings = {"64MB", "64 mb", "64m", "64Mi", "65536KB"})
  void aSizeHasManySpellings(String size) throws IOException {
    assertThat(settings(yaml("slidegate.max-memory: " + size)).maxMemoryBytes())
        .isEqualTo(64L << 20);
  }
}
