# One node keeps its counts, credits and usage history in a file.
slidegate:
  store: jdbc
  policies:
    tenant-api:
      credits: true
      history: 400d

spring:
  datasource:
    url: jdbc:h2:./.slidegate/bookshop-db;DB_CLOSE_ON_EXIT=FALSE
  sql:
    init:
      mode: always
