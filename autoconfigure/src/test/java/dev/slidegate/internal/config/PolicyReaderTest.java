package dev.slidegate.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slidegate.internal.text.SettingException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.mock.env.MockEnvironment;

/** Settings that would otherwise leave a policy or an event silently off. */
class PolicyReaderTest {
  private static Settings read(String settings) {
    MockEnvironment environment = new MockEnvironment();
    for (String setting : ("limit=1/1s;" + settings).split(";", -1)) {
      String[] pair = setting.split("=", 2);
      environment.setProperty("slidegate.policies.api." + pair[0], pair[1]);
    }
    ConfigurationPropertySources.attach(environment);
    return Settings.read(environment);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hosts=${FIRST:},${SECOND:}       | hosts     | names no host
          notify-at=,                      | notify-at | is not a list of shares
          notify-at=80%;limit=3 concurrent | notify-at | nothing to measure
          max-hold=0s                      | max-hold  | is no time at all
          status=200                       | status    | 400
          """)
  void aMistakeIsNamed(String settings, String property, String cause) {
    assertThatThrownBy(() -> read(settings))
        .isInstanceOf(SettingException.class)
        .hasMessageStartingWith("slidegate.policies.api." + property)
        .hasMessageContaining(cause);
  }

  @Test
  @ExtendWith(OutputCaptureExtension.class)
  void pathsOfOnlyCommasGetAWarning(CapturedOutput log) {
    assertThat(read("key=ip;paths=${FIRST:},${SECOND:}").policies()).hasSize(1);

    assertThat(log).contains("slidegate.policies.api.paths has no pattern");
  }
}
