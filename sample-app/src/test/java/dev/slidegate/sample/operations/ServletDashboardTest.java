package dev.slidegate.sample.operations;

class ServletDashboardTest extends DashboardLaws {
  ServletDashboardTest() {
    super(BareApplication.OnTomcat.class, "server");
  }
}
