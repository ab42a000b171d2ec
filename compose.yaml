# Huoji with PostgreSQL, Redis and Qdrant. docs/operations.md says how to start it.
name: huoji

x-huoji: &huoji
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Read out here, since the file is private to its owner and the container is another user.
  env_file: ["${HUOJI_SHOP:?name the shop's folder}/.env"]
  environment:
    HUOJI_HOST: 0.0.0.0
    HUOJI_PORT: "8080"
    HUOJI_DATA_DIR: /data/shop
    DATABASE_URL: postgresql://huoji:${POSTGRES_PASSWORD:?}@postgres/huoji
    REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis
    QDRANT_URL: http://qdrant:6333
    QDRANT_API_KEY: ${QDRANT_API_KEY:?}
  volumes:
    - ${HUOJI_SHOP:?}:/shop:ro
    - /dev/null:/shop/.env:ro
    - data:/data
  networks: [default, storage]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    qdrant: { condition: service_started }

services:
  huoji:
    <<: *huoji
    # For a reverse proxy on this machine, which adds HTTPS.
    ports: ["127.0.0.1:8080:8080"]

  # None until you ask: docker compose up -d --scale worker=2
  worker:
    <<: *huoji
    command: [serve, --role, worker]
    scale: 0

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: huoji
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [storage]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, huoji]
      interval: 5s
      retries: 12

  # Nothing in Redis needs to outlive it.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    networks: [storage]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 12

  qdrant:
    image: qdrant/qdrant:v1
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?}
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]
    networks: [storage]

networks:
  storage:
    internal: true

volumes:
  data:
  postgres:
  qdrant:
