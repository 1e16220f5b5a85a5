# The application of docs/billing.md.
slidegate:
  policies:
    tenant-api:
      store: jdbc
      paths: /api/**
      key: header:X-Tenant
      show-keys: true
      limit: 1000/month + 20% overage
      credits: true
      history: 400d

    old-api:
      limit: 1000/month

spring:
  application:
    name: shop
  autoconfigure:
    exclude: org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration

slidegate.jdbc.timeout: 30s
server.address: 127.0.0.1
management.endpoints.web.exposure.include: slidegate
