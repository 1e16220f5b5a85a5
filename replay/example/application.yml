slidegate:
  policies:
    api:
      paths: /api/**
      limit: 100/1m
      key: ip
