FROM python:3.12-slim-trixie
# pg_dump and its kin, for backup and restore. Debian 13 has version 17, as docker-compose.yml runs.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --system --uid 999 --create-home counterfoil \
    && install -d -o counterfoil -m 700 /data /backups
USER counterfoil
WORKDIR /data
ENV COUNTERFOIL_DATA_DIR=/data
ENTRYPOINT ["counterfoil"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
