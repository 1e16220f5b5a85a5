package dev.slidegate.sample.operations;

class ReactiveDashboardTest extends DashboardLaws {
  ReactiveDashboardTest() {
    super(
        BareApplication.OnNetty.class,
        "management",
        "spring.main.web-application-type=reactive",
        "management.server.address=127.0.0.1");
  }
}
