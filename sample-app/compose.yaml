# The servers for the "redis" and "postgres" profiles. Start one: docker compose up -d postgres
services:
  redis:
    image: redis:7
    command: ["redis-server", "--appendonly", "yes", "--maxmemory", "64mb"]
    ports:
      - "127.0.0.1:6379:6379"

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: bookshop
      POSTGRES_PASSWORD: bookshop
    ports:
      - "127.0.0.1:5432:5432"
