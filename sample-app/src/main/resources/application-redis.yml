# Every instance that starts with this profile shares its limits. compose.yaml has the server.
slidegate:
  store: redis

spring:
  data:
    redis:
      host: 127.0.0.1
      port: 6379
      # Decisions have their own deadline. These bound connecting and resetAll().
      timeout: 2s
      connect-timeout: 2s
