package dev.slidegate.sample.operations;

class ServletDashboardTest extends DashboardLaws {
  ServletDashboardTest() {
    super(Service.OnTomcat.class, "server");
  }
}
