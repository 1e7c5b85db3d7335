# echo "THI_DB_PASSWORD=$(openssl rand -hex 24)" > .env && docker compose up -d --build
# docker compose exec workbench thi users add NAME --role admin
name: thi

x-thi: &thi
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local
  environment:
    THI_DATABASE_URL: postgresql://thi@postgres:5432/thi
    PGPASSWORD: ${THI_DB_PASSWORD:?Put a password in .env as THI_DB_PASSWORD}
    THI_UI_HOST: 0.0.0.0 # inside the container; published on loopback only
    THI_UI_NAMES: ${THI_UI_NAMES:-}
    THI_UI_PORT: ${THI_UI_PORT:-3000}
    THI_WORKBENCH_PORT: ${THI_WORKBENCH_PORT:-8400}
    THI_NIGHTLY_AT: ${THI_NIGHTLY_AT:-}
    THI_RETRAIN_AT: ${THI_RETRAIN_AT:-}
    THI_DIGEST_URLS: ${THI_DIGEST_URLS:-}
    TZ: ${THI_TIMEZONE:-UTC}
  volumes:
    - home:/var/lib/thi
    - ${THI_INBOX_FOLDER:-inbox}:/var/lib/thi/inbox

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    user: postgres
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging: *logging
    shm_size: 1gb
    command: [postgres, -c, jit=off, -c, shared_buffers=512MB, -c, work_mem=64MB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_PASSWORD: ${THI_DB_PASSWORD:?Put a password in .env as THI_DB_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --auth-host=scram-sha-256
    ports: ["127.0.0.1:${THI_DATABASE_PORT:-5432}:5432"]
    volumes:
      - database:/var/lib/postgresql/data
      - ./scripts/create-database.sql:/docker-entrypoint-initdb.d/thi.sql:ro
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=thi]
      interval: 5s
      retries: 60

  migrate:
    <<: *thi
    command: [thi, migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  code:
    <<: *thi
    command: [thi, serve, code]
    depends_on: &migrated
      migrate: { condition: service_completed_successfully }

  workbench:
    <<: *thi
    command: [thi, serve, workbench]
    ports: ["127.0.0.1:${THI_WORKBENCH_PORT:-8400}:${THI_WORKBENCH_PORT:-8400}"]
    depends_on: *migrated

  web:
    <<: *thi
    command: [thi, serve, web]
    ports: ["127.0.0.1:${THI_UI_PORT:-3000}:${THI_UI_PORT:-3000}"]
    depends_on: &served
      <<: *migrated
      code: { condition: service_started }

  daemon:
    <<: *thi
    command: [thi, serve, daemon]
    depends_on: *served

volumes:
  database:
  home:
  inbox:
