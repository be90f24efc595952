# The hub side, for workers on this machine. Its servers have no TLS or limited role, so they are
# published on loopback only. The Dockerfile says how to serve other machines.
#
# No password has a default. They go into URLs, so use letters and digits. The web page and Flower
# are behind HUB_PASSWORD.
#
#   mkdir -p ~/wiki
#   install -m 600 /dev/null .env
#   printf '%s\n' \
#       POSTGRES_PASSWORD=$(openssl rand -hex 20) \
#       REDIS_PASSWORD=$(openssl rand -hex 20) \
#       HUB_PASSWORD=$(openssl rand -hex 20) \
#       VAULT_DIR="$HOME/wiki" VAULT_UID=$(id -u) TZ=Europe/Dublin > .env
#   docker compose up --detach --wait
#   . ./.env
#   export WIKIWRIGHT_DATABASE_URL=postgresql://wikiwright:$POSTGRES_PASSWORD@127.0.0.1/wikiwright
#   export WIKIWRIGHT_REDIS_URL=redis://:$REDIS_PASSWORD@127.0.0.1/0
#   wikiwright enqueue export.zip --vault ~/wiki
#   wikiwright worker
name: wikiwright

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: wikiwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # Statements and the details of errors can hold transcript text.
    command: [postgres, --log_min_error_statement=panic, --log_error_verbosity=terse]
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["ledger:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=wikiwright]
      interval: 5s
      retries: 12
    restart: unless-stopped

  redis:
    image: redis:8
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    # The password goes in on standard input, to stay out of process lists. Nothing is kept on
    # disk, because the dispatcher sends again whatever Redis loses.
    command: [sh, -c, 'echo "requirepass $$REDISCLI_AUTH" | redis-server --save "" -']
    user: redis
    init: true
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 12
    restart: unless-stopped

  hub:
    build:
      context: .
      args:
        VAULT_UID: ${VAULT_UID:-1000}
    init: true
    environment:
      # Chats are dated by it.
      TZ: ${TZ:-UTC}
      WIKIWRIGHT_DATABASE_URL: postgresql://wikiwright:${POSTGRES_PASSWORD:?}@postgres/wikiwright
      WIKIWRIGHT_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis/0
      WIKIWRIGHT_FLOWER_ADDRESS: 0.0.0.0
      WIKIWRIGHT_FLOWER_PASSWORD: ${HUB_PASSWORD:?set it in .env}
      WIKIWRIGHT_WEB_HOST: 0.0.0.0
      # The port is published on loopback alone. Remove this line if you open it further.
      WIKIWRIGHT_WEB_TLS: "false"
      WIKIWRIGHT_WEB_PASSWORD: ${HUB_PASSWORD:?}
    ports: ["127.0.0.1:5555:5555", "127.0.0.1:8765:8765"]
    volumes:
      - home:/data
      - ${VAULT_DIR:?set it in .env}:/vault
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD-SHELL, "wikiwright status --json | grep -q '\"hub_running\": true'"]
      interval: 60s
      timeout: 30s
      start_period: 60s
    stop_grace_period: 60s
    restart: unless-stopped

volumes:
  ledger:
  home:
