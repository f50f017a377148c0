# Postgres and two copies of the bot. docs/postgres.md explains it.
# Beside the model and the tokens, .env must set POSTGRES_PASSWORD, to letters and digits.
services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: copydesk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image first runs a server of its own that has only a socket.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=copydesk"]
      interval: 5s
      retries: 12

  copydesk:
    build:
      context: .
      args:
        EXTRAS: "[postgres]"
    restart: unless-stopped
    deploy:
      replicas: 2
    env_file: .env
    environment:
      COPYDESK_DATABASE_URL: postgresql://copydesk:${POSTGRES_PASSWORD}@postgres/copydesk
    depends_on:
      postgres:
        condition: service_healthy

volumes:
  postgres:
