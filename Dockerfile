FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --system counterfoil && install -d -o counterfoil -m 700 /data
USER counterfoil
ENV COUNTERFOIL_DATA_DIR=/data
ENTRYPOINT ["counterfoil"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
