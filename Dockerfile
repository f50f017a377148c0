FROM python:3.11-slim-bookworm AS build

# `--build-arg EXTRAS=[local]` adds the embedded model, and `[postgres]` the Postgres back end.
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY bots bots
COPY agent agent
COPY memory memory
RUN python -m venv /opt/copydesk \
    && /opt/copydesk/bin/pip install --no-cache-dir -c requirements.txt ".${EXTRAS}"


FROM python:3.11-slim-bookworm

# The font is for Chinese text in PDFs, and OpenMP for the embedded model.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-wqy-microhei libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home copydesk \
    && install -d -o copydesk -g copydesk -m 700 /data
COPY --from=build /opt/copydesk /opt/copydesk

ENV PATH=/opt/copydesk/bin:$PATH \
    COPYDESK_DATA_DIR=/data \
    COPYDESK_MONITOR_PORT=8473 \
    HF_HOME=/data/models
USER 10001
WORKDIR /home/copydesk
VOLUME /data

# http.client ignores any proxy that is set for the model or the platforms.
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['COPYDESK_MONITOR_PORT'])); c.request('GET', '/health'); sys.exit(c.getresponse().status != 200)"]

ENTRYPOINT ["copydesk"]
CMD ["run"]
