slidegate:
  policies:
    api:
      paths: /api/**
      limit: 100/1m
      key: ip

    search:
      limit: 10/1s, 1000/1d
      key: header:X-API-Key
      tier: "@plans.of(#key)"
      tiers:
        pro: 100/1s
        internal: unlimited

    export:
      limit: 10,000/1h
      key: principal

    json-login:
      limit: 5/15m
      key: "#credentials.username?.toLowerCase()"
      count: failures

    form-login:
      paths: /login
      methods: POST
      limit: 5/15m
      key: "#request.getParameter('username')?.trim()?.toLowerCase()"
      count: "#response.getHeader('Location')?.endsWith('?error') ?: false"

    basic-login:
      paths: /**
      condition: "@basicLogins.userName(#request) != null"
      limit: 5/15m
      key: "@basicLogins.userName(#request)"
      count: "#status == 401"
      after-authentication: false

    tenant-api:
      paths: /tenant/**
      exclude-paths: /tenant/usage
      key: claim:tenant
      limit: 10/1m, 100/month
      limit-from: "@tenants.limitOf(#key)"
      billing-day: "@tenants.billingDayOf(#key)"
      notify-at: 80%
      show-keys: true
      after-authentication: true

    chat:
      limit: 300000/1m, 20000000/month, 3 concurrent
      key: claim:tenant
      cost: "#prompt.length() / 4 + 1000"
      final-cost: "#result.totalTokens"
      count: "#result != null or #exception instanceof T(java.util.concurrent.CancellationException)"
      show-keys: true

    search-trial:
      paths: /api/search
      limit: 30/1m
      key: ip
      mode: shadow

    covers:
      limit: 2/1s
      algorithm: leaky-bucket
      max-wait: 10s

    warehouse:
      limit: 5/1s
      algorithm: leaky-bucket
      max-wait: 1m

    indexing:
      limit: 100/1s
      share-by: claim:tenant
      show-keys: true

    database:
      limit: 5..200 concurrent
      show-keys: true

    stock:
      limit: 20/1s
      algorithm: token-bucket
      burst: 5

# The sample's passwords are public and its actuator is open, so it listens on this machine only.
server:
  address: 127.0.0.1

management:
  endpoints:
    web:
      exposure:
        include: health, metrics, prometheus, slidegate
  # Allows resets and live changes. In production, put the actuator behind a login first.
  endpoint:
    slidegate:
      access: unrestricted
  # Limits keep working without Redis, so its absence must not mark the application as down.
  health:
    redis:
      enabled: false

spring:
  application:
    name: bookshop
  # A changed plan applies within this time.
  cache:
    type: caffeine
    caffeine:
      spec: maximumSize=10000, expireAfterWrite=10s
  # The broker takes seconds to start, so only the "orders" profile has it.
  autoconfigure:
    exclude: org.springframework.boot.artemis.autoconfigure.ArtemisAutoConfiguration
