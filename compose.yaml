name: workstead

services:
  workstead:
    build: .
    command: [workstead, serve, --host, 0.0.0.0, --workers, "${WORKERS:-2}"]
    environment:
      WORKSTEAD_DATABASE_URL: postgresql://workstead@postgres/workstead
      # Apart from the URL, so that it needs no percent-encoding.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it to a password of your own}
      WORKSTEAD_USER_CONCURRENCY:
      WORKSTEAD_LOG_LEVEL:
      WORKSTEAD_TIMEZONE:
      WORKSTEAD_MAX_UPLOAD_BYTES:
      WORKSTEAD_MAX_DOCUMENT_BYTES:
      WORKSTEAD_HISTORY_DAYS:
      WORKSTEAD_HISTORY_BYTES:
      WORKSTEAD_SNAPSHOT_BYTES:
      WORKSTEAD_EMBEDDING_MODEL:
      WORKSTEAD_EMBEDDING_FILE:
      WORKSTEAD_EMBEDDING_URL:
      WORKSTEAD_EMBEDDING_API_KEY:
      WORKSTEAD_VECTOR_CACHE_BYTES:
      WORKSTEAD_KEYWORD_CACHE_BYTES:
      WORKSTEAD_ALLOWED_ORIGINS:
      WORKSTEAD_PUBLIC_URL:
      WORKSTEAD_ROOT_PATH:
      WORKSTEAD_OIDC_ISSUER:
      WORKSTEAD_OIDC_AUDIENCE:
      WORKSTEAD_OIDC_UID_CLAIM:
      WORKSTEAD_OIDC_SCOPES:
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["home:/data", "models:/cache"]
    depends_on:
      postgres: { condition: service_healthy }
    init: true
    restart: unless-stopped
    # Longer than the 30 seconds in which the server drains.
    stop_grace_period: 40s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: workstead
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image's set-up server already answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=workstead]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  home:
  models:
  database:
