FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/clustercar \
    && /opt/clustercar/bin/pip install --no-cache-dir --constraint requirements.lock ".[dask]"

FROM python:3.11-slim
COPY --from=build /opt/clustercar /opt/clustercar
RUN useradd --uid 10001 --create-home clustercar
# The installation is read-only for this user, so compiled kernels are kept in its home.
ENV PATH=/opt/clustercar/bin:$PATH \
    NUMBA_CACHE_DIR=/home/clustercar/kernels
USER 10001
WORKDIR /home/clustercar
RUN python -c "from clustercar import ArteCM; from clustercar.topics.osfc import warm_up; \
ArteCM().fit_predict(['Zenta M30', 'Zenta M-30']); warm_up()"
EXPOSE 9280
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9280/_clustercar/health')"]
CMD ["clustercar", "serve", "--host", "0.0.0.0"]
