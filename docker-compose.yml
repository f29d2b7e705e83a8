# DOMAIN=milk.example.org TIME_ZONE=Africa/Nairobi docker compose up -d --build
# See docs/deployment.md.

x-counterfoil: &counterfoil
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  environment:
    DATABASE_URL: postgres://counterfoil@db/counterfoil
    PGPASSFILE: /data/pgpass
    COUNTERFOIL_URL: https://${DOMAIN:?name the site's domain, like milk.example.org}
    COUNTERFOIL_TIME_ZONE: ${TIME_ZONE:?name its time zone, like Africa/Nairobi}
    COUNTERFOIL_WEBHOOK_NETWORKS: ${WEBHOOK_NETWORKS:-}
    COUNTERFOIL_BACKUP_DIR: /backups
    COUNTERFOIL_BACKUPS_KEPT: ${BACKUPS_KEPT:-}
  # BACKUP_DIR is a folder of the host's, in place of the volume.
  volumes: ["data:/data", "${BACKUP_DIR:-backups}:/backups"]
  depends_on:
    migrate: {condition: service_completed_successfully}

services:
  # Makes up the database's password on the first start.
  password:
    build: .
    entrypoint: [sh, -c]
    command:
      - |
        umask 077
        test -s pgpass && exit
        python -c 'import secrets; print(secrets.token_hex(24))' > database-password
        echo "*:*:*:counterfoil:$$(cat database-password)" > pgpass
    volumes: ["data:/data"]

  db:
    image: postgres:17
    restart: unless-stopped
    command: postgres -c max_connections=200
    environment:
      POSTGRES_USER: counterfoil
      POSTGRES_PASSWORD_FILE: /counterfoil/database-password
    volumes: ["db:/var/lib/postgresql/data", "data:/counterfoil:ro"]
    healthcheck: {test: pg_isready -h 127.0.0.1 -U counterfoil, interval: 5s, start_period: 60s}
    depends_on:
      password: {condition: service_completed_successfully}

  migrate:
    <<: *counterfoil
    restart: "no"
    command: migrate --no-input
    depends_on:
      db: {condition: service_healthy}

  web:
    <<: *counterfoil
    command: serve --bind 0.0.0.0:8000 --no-worker
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *counterfoil
    command: worker
    healthcheck: {test: [CMD, counterfoil, worker, --check], interval: 60s, start_period: 30s}

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      COUNTERFOIL_URL: https://${DOMAIN}
      BUFFERING: request_buffers 22MB  # So that a save can go to another node when one is away.
    ports: ["80:80", "443:443"]
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    healthcheck: {test: [CMD, nc, -z, 127.0.0.1, "443"], interval: 30s}
    depends_on:
      web: {condition: service_healthy}

volumes: {db: {}, data: {}, backups: {}, certificates: {}}
