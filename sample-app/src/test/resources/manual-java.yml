slidegate:
  policies:
    sms:
      limit: 3/1h

    crawl:
      limit: 2/1s
      max-wait: 10s

    accounts:
      paths: /accounts/**
      key: header:X-Account
      limit: 100/1m
      limit-from: "@contracts.limitOf(#key)"
      notify-at: 80%, 100%

    lookup:
      limit: 10/1m
      ban-after: 20/1m
      ban-for: 15m

    tokens:
      limit: 300000/1m, 20000000/month, 3 concurrent
      algorithm: sliding-log

    reports:
      limit: 1000/month
      zone: Europe/Berlin
      billing-day: 15

    exports:
      limit: 3 concurrent
      max-wait: 30s
