FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir /source \
    && rm -r /source \
    && useradd --uid 10001 --create-home lineage \
    && install -d -o lineage /data

# Neo4j is not part of the image: the first start fetches it into the volume.
ENV LINEAGE_HOST=0.0.0.0 LINEAGE_DATA_DIR=/data/store LINEAGE_CACHE_DIR=/data/cache
USER 10001
VOLUME /data
EXPOSE 5002
# The first start fetches Neo4j, and an upgrade may replay the events.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('LINEAGE_PORT', 5002))); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["lineage-backend"]
CMD ["serve"]
