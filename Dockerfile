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
ENTRYPOINT ["lineage-backend"]
CMD ["serve"]
