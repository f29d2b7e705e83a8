x-counterfoil: &counterfoil
  build: .
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://counterfoil:${POSTGRES_PASSWORD:?choose a password}@db/counterfoil
    COUNTERFOIL_TIME_ZONE: ${COUNTERFOIL_TIME_ZONE:?name a zone, like Africa/Nairobi}
  volumes: ["data:/data"]
  depends_on:
    db: {condition: service_healthy}

services:
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: counterfoil
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["db:/var/lib/postgresql/data"]
    healthcheck: {test: pg_isready -h 127.0.0.1 -U counterfoil, interval: 5s}
  web:
    <<: *counterfoil
    command: serve --bind 0.0.0.0:8000 --no-worker
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *counterfoil
    command: worker

volumes: {db: {}, data: {}}
