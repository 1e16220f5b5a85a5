package dev.slidegate.internal.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.autoconfigure.SlidegateAutoConfiguration;
import dev.slidegate.support.App;
import dev.slidegate.support.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.test.context.runner.ReactiveWebApplicationContextRunner;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;

/** When the endpoint exists, and when it may write. */
class EndpointAccessTest {
  private static final String[] EXPOSED = {
    "management.endpoints.web.exposure.include=*", "slidegate.policies.api.limit=1/1m"
  };
  private static final AutoConfigurations SLIDEGATE =
      AutoConfigurations.of(SlidegateAutoConfiguration.class);

  private final WebApplicationContextRunner servlet =
      new WebApplicationContextRunner()
          .withInitializer(
              context ->
                  context.getEnvironment().setConversionService(new ApplicationConversionService()))
          .withConfiguration(SLIDEGATE)
          .withPropertyValues(EXPOSED);

  @ParameterizedTest
  @CsvSource({"'', 405", "management.endpoints.access.default=unrestricted, 403"})
  void withEveryEndpointExposedItStillChangesNothing(String property, int status) {
    try (App app = new App(String.join("\n", EXPOSED) + "\n" + property)) {
      String api = "/actuator/slidegate/api";
      assertThat(Rig.admitted(app.limiter("api"), 2)).isEqualTo(1);

      assertThat(
              app.send("POST", api, "{\"mode\": \"off\"}", "Content-Type", "application/json")
                  .statusCode())
          .isEqualTo(status);
      assertThat(app.send("DELETE", api + "?key=k", "").statusCode()).isEqualTo(status);

      assertThat(Rig.admitted(app.limiter("api"), 1)).isZero();
      assertThat(app.get("/actuator/slidegate").body()).contains("\"writable\":false");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "management.endpoint.slidegate.access=UNRESTRICTED, true",
    "management.endpoint.slidegate.access=read-only, false",
    "management.endpoint.slidegate.enabled=true, false",
    "management.endpoints.enabled-by-default=true, false",
    "management.endpoint.slidegate.access=unrestricted management.endpoints.access.max-permitted=read-only, false"
  })
  void onlyItsOwnAccessPropertyAllowsWrites(String properties, boolean writable) {
    servlet
        .withPropertyValues(properties.split(" ", -1))
        .run(
            context ->
                assertThat(
                        ((Reports.Overview)
                                context
                                    .getBean(SlidegateEndpoint.class)
                                    .overview(null, null, null)
                                    .getBody())
                            .writable())
                    .isEqualTo(writable));
  }

  @Test
  void whileSlidegateIsDisabledNoPolicyCanBeTurnedOn() {
    servlet
        .withPropertyValues(
            "slidegate.enabled=false", "management.endpoint.slidegate.access=unrestricted")
        .run(
            context -> {
              SlidegateEndpoint endpoint = context.getBean(SlidegateEndpoint.class);

              var answer =
                  endpoint.change(
                      SecurityContext.NONE,
                      "api",
                      "5/1m",
                      "enforce",
                      null,
                      null,
                      null,
                      null,
                      null,
                      null,
                      null,
                      null,
                      null,
                      null,
                      null);

              assertThat(answer.getStatus()).isEqualTo(400);
              assertThat(answer.getBody()).asString().contains("slidegate.enabled is false");
              PolicyReport api =
                  (PolicyReport)
                      endpoint.inspect("api", null, null, null, null, null, null).getBody();
              assertThat(api.mode()).isEqualTo("off");
              assertThat(api.configured()).isNull();
            });
  }

  @Test
  void itIsAbsentUnlessExposed() {
    servlet
        .withPropertyValues("management.endpoints.web.exposure.include=health")
        .run(
            context -> assertThat(context).hasNotFailed().doesNotHaveBean(SlidegateEndpoint.class));
  }

  @Test
  void aReactiveApplicationHasTheDashboardToo() {
    new ReactiveWebApplicationContextRunner()
        .withInitializer(
            context ->
                context.getEnvironment().setConversionService(new ApplicationConversionService()))
        .withConfiguration(SLIDEGATE)
        .withPropertyValues(EXPOSED)
        .withPropertyValues("management.endpoint.slidegate.access=unrestricted")
        .run(
            context ->
                assertThat(context.getBean(SlidegateEndpoint.class).dashboard())
                    .contains("<title>Slidegate"));
  }
}
