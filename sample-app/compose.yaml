# The server for the "redis" profile. Limits are short-lived, so it saves nothing to disk.
services:
  redis:
    image: redis:7
    command: ["redis-server", "--save", "", "--maxmemory", "64mb"]
    ports:
      - "127.0.0.1:6379:6379"
