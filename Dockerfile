# The hub side only. Workers stay native, because a container has no Metal.
#
# For workers on other machines, let the image run its own Postgres and Redis:
#
#   docker build --build-arg VAULT_UID=$(id -u) --tag wikiwright .
#   docker run --detach --init --name hub --volume wikiwright:/data --volume ~/wiki:/vault \
#       --env WIKIWRIGHT_POSTGRES_PORT=15432 --env WIKIWRIGHT_REDIS_PORT=16379 \
#       --publish 15432:15432 --publish 16379:16379 \
#       wikiwright hub --listen --host-name studio.local
#   docker exec hub wikiwright hub --show-join
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir uv

WORKDIR /app
COPY . .
# The hub loads no model, so the engines' libraries are left out.
RUN uv export --frozen --no-dev --no-emit-project --prune torch --prune transformers \
        --output-file /tmp/requirements.txt --quiet \
    && uv pip install --system --no-cache --no-deps --requirement /tmp/requirements.txt \
    && uv pip install --system --no-cache --no-deps .

# Only its owner can read a vault, so this is the id of the account that owns it on the host.
ARG VAULT_UID=1000
RUN useradd --create-home --non-unique --uid $VAULT_UID wikiwright \
    && install --directory --owner wikiwright /data /vault
USER wikiwright
WORKDIR /data
ENV WIKIWRIGHT_HOME=/data WIKIWRIGHT_PROGRAMS=/data/programs WIKIWRIGHT_VAULT=/vault

HEALTHCHECK --interval=60s --timeout=30s --start-period=120s \
    CMD wikiwright status --json | grep --quiet '"hub_running": true'
ENTRYPOINT ["wikiwright"]
CMD ["hub"]
