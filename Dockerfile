FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY huoji huoji
RUN python -m venv /opt/huoji \
    && /opt/huoji/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim-bookworm
# ffmpeg converts WeChat's voice messages. Debian drops a version once it is superseded, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home huoji \
    && install --directory --owner huoji --group huoji /shop /data
COPY --from=build /opt/huoji /opt/huoji
ENV PATH=/opt/huoji/bin:$PATH \
    HUOJI_SHOP=/shop \
    HUOJI_DATA_DIR=/data/shop \
    XDG_CACHE_HOME=/data/cache \
    HUOJI_HOST=0.0.0.0 \
    HUOJI_PORT=8080 \
    HUOJI_LOG_JSON=true
USER 10001:10001
WORKDIR /shop
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=2m \
    CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['HUOJI_PORT']), timeout=5); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["huoji"]
CMD ["serve"]
