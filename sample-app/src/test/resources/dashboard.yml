# The application whose dashboard the browser tests open.
slidegate:
  policies:
    api: {paths: /api/**, limit: 3/1m, key: ip}
    search: {limit: 3/1m, key: "header:X-API-Key"}
    trial: {limit: 3/1m, key: ip, mode: shadow}
    guarded: {limit: 1/1m, key: ip, ban-after: 2/1m, ban-for: 15m}
    tenants:
      limit: 10/1m, 100/month, 2 concurrent
      limit-from: "#key == 'globex' ? '70/1m' : null"
      key: header:X-Tenant
      show-keys: true
    a-policy-with-a-name-far-too-long-for-one-line-of-a-narrow-screen:
      paths: /a/route/that/is/also/far/too/long/for/one/line/of/a/narrow/screen/**
      limit: 10/1s, 1000/1d
      key: ip

server.address: 127.0.0.1
springdoc.api-docs.enabled: false
management:
  endpoints.web.exposure.include: slidegate
  endpoint.slidegate.access: unrestricted
spring:
  application.name: service
  autoconfigure.exclude:
    - org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration
    - org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration
    - org.springframework.boot.thymeleaf.autoconfigure.ThymeleafAutoConfiguration
