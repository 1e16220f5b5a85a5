# Every instance that starts with this profile shares its limits. compose.yaml has the server.
slidegate:
  store: jdbc
  policies:
    tenant-api:
      credits: true
      history: 400d

spring:
  datasource:
    url: jdbc:postgresql://127.0.0.1:5432/bookshop
    username: bookshop
    password: bookshop
  sql:
    init:
      mode: always
