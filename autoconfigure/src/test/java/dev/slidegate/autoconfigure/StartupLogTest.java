package dev.slidegate.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slidegate.RateLimited;
import dev.slidegate.support.App;
import dev.slidegate.support.Contexts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.stereotype.Component;

@ExtendWith(OutputCaptureExtension.class)
class StartupLogTest {
  private static final String POLICIES =
      """
      logging.level.dev.slidegate=info
      server.servlet.context-path=/shop
      slidegate.policies.by-user.limit=10/1m
      slidegate.policies.by-user.paths=/shop/api/**, /shopping/**
      slidegate.policies.by-user.key=@users.currentId()
      slidegate.policies.decided.limit=10/1m
      slidegate.policies.decided.paths=/actuator/**
      slidegate.policies.decided.key=@users.currentId()
      slidegate.policies.decided.after-authentication=false
      slidegate.policies.staff.limit=5/1s
      slidegate.policies.staff.paths=/staff/**
      slidegate.policies.staff.key=ip
      slidegate.policies.staff.condition=#request.getHeader('From') != 'a@example.com'
      slidegate.policies.mine.limit=5/1s
      slidegate.policies.mine.paths=/mine
      slidegate.policies.mine.key=principal
      slidegate.policies.mine.mode=shadow
      slidegate.policies.jobs.limit=1/1s
      slidegate.policies.mails.limit=2/1s
      """;

  @Component("users")
  static class Users {
    public String currentId() {
      return "someone";
    }

    @RateLimited(limit = "3/1h")
    public void invite() {}

    @RateLimited(value = "mails", key = "#to")
    public void mail(String to) {}

    @RateLimited("mails")
    public void mailAll() {}
  }

  @Test
  void theStartSaysWhatIsInForceAndWhatCannotWork(CapturedOutput log) {
    new App(App.WITH_SECURITY + "\n" + POLICIES, Users.class).close();

    assertThat(log.getAll().lines().filter(line -> line.contains("slidegate.policies.")))
        .satisfiesExactlyInAnyOrder(
            line ->
                assertThat(line)
                    .contains("WARN", "by-user.key calls a bean", "after-authentication"),
            line ->
                assertThat(line)
                    .contains("by-user.paths has /shop/api/**", "context-path", "Write /api/**."));
    assertThat(log)
        .containsOnlyOnce("Slidegate's policies:")
        .contains(
            "staff: 5/1s by ip, in memory, on /staff/**, before authentication",
            "mine: 5/1s by principal, in memory, on /mine, after authentication (shadow)",
            "jobs: 1/1s by the key that code passes, in memory, only where code acquires from it",
            "mails: 2/1s by #to or global, in memory, on Users.mail, Users.mailAll",
            "Users.invite: 3/1h by global, in memory, on Users.invite");
  }

  @Test
  void theActuatorOnItsOwnPortIsOutOfReachAndWithoutSecurityABeanIsFine(CapturedOutput log) {
    Contexts.with(POLICIES + "management.server.port=9090", Users.class)
        .run(context -> assertThat(context).hasNotFailed());

    assertThat(log)
        .containsPattern("decided.paths has /actuator/.*management.server.port")
        .doesNotContain("calls a bean");
  }
}
