FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY earmark earmark
# The voice extra is GPL. Build with --build-arg EXTRAS=[postgres] for an image without it.
ARG EXTRAS=[voice,postgres,mcp,webrtc,wyoming]
RUN python -m venv /opt/earmark \
    && /opt/earmark/bin/pip install --no-cache-dir -c constraints.txt ".${EXTRAS}"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home earmark \
    && install -d -o earmark -g earmark -m 700 /data /models
COPY --from=build /opt/earmark /opt/earmark
USER earmark
ENV PATH=/opt/earmark/bin:$PATH \
    EARMARK_HOST=0.0.0.0 \
    EARMARK_DATA=/data \
    EARMARK_MODELS=/models
VOLUME ["/data", "/models"]
EXPOSE 8765
# The first start downloads the models.
HEALTHCHECK --interval=15s --timeout=5s --start-period=15m \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ.get(\"EARMARK_PORT\", 8765)}/healthz')"]
ENTRYPOINT ["earmark"]
CMD ["serve"]
