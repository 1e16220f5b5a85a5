slidegate:
  policies:
    reports:
      limit: 10/1h
      key: "#tenant"

    partner:
      hosts: api.partner.example
      limit: 10/1s, 4 concurrent
      max-wait: 30s

    chat:
      hosts: api.chat.example
      key: host + route
      limit: 50/1m

    mail:
      outbound: true
      limit: 14/1s
      max-wait: 10s

    everyone:
      paths: /api/**
      key: global
      limit: 50000/1s
      prefetch: 1000
