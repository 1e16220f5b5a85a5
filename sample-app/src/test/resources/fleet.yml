# What the two instances behind the load balancer add to dashboard.yml.
slidegate:
  store: redis
  redis.timeout: 3s
  jdbc.timeout: 10s
  policies:
    busy: {limit: 1/1h, show-keys: true}
    changed: {limit: 100/1h}
    late: {limit: 1/1h}
    frozen: {limit: 1/1h}
    keyed: {limit: 1/1h, key: "header:X-API-Key"}
    shadowed: {limit: 1/1h, mode: shadow, show-keys: true}
    plans: {limit: "10/1s, 1000/1d", limit-from: "#key == 'globex' ? '70/1s' : null"}
    quota: {limit: "3/1h, 100/month", zone: Europe/Berlin, show-keys: true}
    shared: {limit: 100/1h, share-by: "header:X-Tenant", show-keys: true}
    adaptive: {limit: 5..200 concurrent}
    billed: {store: jdbc, limit: 10/month + overage, credits: true, history: 400d, show-keys: true}

spring.data.redis.host: 127.0.0.1
