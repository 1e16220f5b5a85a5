package dev.slidegate.sample.tenant;

import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Reads each tenant's plan. Slidegate asks on every call, so the answers are cached. */
@Repository
class Tenants {
  private final JdbcClient database;

  Tenants(JdbcClient database) {
    this.database = database;
  }

  @Cacheable("limits")
  public @Nullable String limitOf(String tenant) {
    return database
        .sql("select rate_limit from tenant where name = ?")
        .param(tenant)
        .query(String.class)
        .optional()
        .orElse(null);
  }

  @Cacheable("billingDays")
  public int billingDayOf(String tenant) {
    return database
        .sql("select billing_day from tenant where name = ?")
        .param(tenant)
        .query(Integer.class)
        .optional()
        .orElse(1);
  }
}
