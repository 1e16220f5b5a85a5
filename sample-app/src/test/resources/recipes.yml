# The recipes that are no part of the bookshop.
slidegate:
  policies:
    by-plan:
      paths: /v1/**
      key: claim:sub
      limit: 2/1m
      tier: "#principal?.token?.claims?.get('plan')"
      tiers:
        pro: 100/1m

    exports:
      limit: 3 concurrent
      key: principal

    site:
      paths: /**
      exclude-paths: /assets/**, /favicon.ico
      limit: 300/1m
      key: ip

    assistant:
      limit: 300000/1m, 20000000/month, 3 concurrent
      key: "#tenant"
      cost: "#prompt.length() / 4 + 1000"
      final-cost: "#result.metadata.usage.totalTokens > 0 ? #result.metadata.usage.totalTokens : null"
      count: "#result != null or #exception instanceof T(java.util.concurrent.CancellationException)"

    reports:
      paths: /reports/**
      limit: 100/1s
      share-by: claim:sub

    backend:
      limit: 100/1s, 20 concurrent
      max-wait: 10s
      max-queue: 1000
      share-by: "#tenant"
      weight: "#batch ? 1 : 10"

    database:
      paths: /catalog/**
      key: global
      limit: 5..200 concurrent

    sign-up:
      paths: /sign-up
      key: ip
      limit: 2/1m
      ban-after: 20/1m
      ban-for: 15m

server.address: 127.0.0.1
springdoc.api-docs.enabled: true
spring.autoconfigure.exclude:
  - org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration
  - org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration
