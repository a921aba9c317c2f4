# `docker compose up`, then open the link in the log. It carries the key made at first start.
# `EARMARK_CHAT=true docker compose up` adds the embedded chat model.
# docs/deployment.md describes the profiles.

x-environment: &environment
  EARMARK_QDRANT_URL: http://qdrant:6333
  EARMARK_LLM_MODEL: ${EARMARK_LLM_MODEL:-${OLLAMA_MODEL:-}}
  EARMARK_LLM_BASE_URL: ${EARMARK_LLM_BASE_URL:-${OLLAMA_MODEL:+http://ollama:11434/v1}}
  # Passed on only if set in the shell or in .env.
  EARMARK_API_KEY:
  EARMARK_ALLOWED_ORIGINS:
  EARMARK_INSTRUCTIONS:
  EARMARK_LANGUAGE:
  EARMARK_TIMEZONE:
  EARMARK_EMOTION:
  EARMARK_RETENTION_DAYS:
  EARMARK_LLM_API_KEY:
  EARMARK_LLM_TIMEOUT_S:
  EARMARK_LLM_EXTRA:
  EARMARK_LLM_REPLIES_ONLY:
  EARMARK_CHAT:
  EARMARK_CHAT_MODEL:
  EARMARK_ALERTS:
  EARMARK_ALERT_TEXT:
  EARMARK_EMERGENCY_NUMBER:
  EARMARK_CRISIS_NUMBER:
  EARMARK_WEBHOOK_URL:
  EARMARK_WEBHOOK_SECRET:
  EARMARK_ICE_SERVERS:
  # Wyoming has no key. Publish its port yourself, to Home Assistant alone.
  EARMARK_WYOMING_PORT:
  EARMARK_WYOMING_HOST:
  EARMARK_WYOMING_USER:

x-dependencies: &dependencies
  qdrant:
    condition: service_healthy
  ollama-pull:
    condition: service_completed_successfully
    required: false

x-earmark: &earmark
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *environment
  depends_on: *dependencies

x-clustered: &clustered
  <<: *earmark
  profiles: [cluster]
  environment:
    <<: *environment
    EARMARK_DATABASE_URL: postgresql://earmark@/earmark?host=/run/postgresql
  depends_on:
    <<: *dependencies
    postgres:
      condition: service_healthy

services:
  earmark:
    <<: *earmark
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["data:/data", "models:/models"]

  # Not published: only the other services reach it.
  qdrant:
    image: qdrant/qdrant:v1.21.0
    restart: unless-stopped
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: ["qdrant:/qdrant/storage"]
    healthcheck:
      # The image has bash, but no curl.
      test:
        - CMD
        - bash
        - -c
        - >-
          exec 3<>/dev/tcp/127.0.0.1/6333 && printf 'GET /readyz HTTP/1.0\r\n\r\n' >&3 &&
          read -r status <&3 && [[ $$status == *200* ]]
      interval: 3s
      retries: 100

  # OLLAMA_MODEL=qwen2.5:3b docker compose --profile ollama up
  ollama:
    image: ollama/ollama:0.13.5
    profiles: [ollama]
    restart: unless-stopped
    environment:
      OLLAMA_CONTEXT_LENGTH: "8192"
      OLLAMA_KEEP_ALIVE: "-1"
    volumes: ["ollama:/root/.ollama"]
    healthcheck:
      test: [CMD, ollama, list]
      interval: 5s
      retries: 12

  ollama-pull:
    image: ollama/ollama:0.13.5
    profiles: [ollama]
    environment:
      OLLAMA_HOST: ollama:11434
      OLLAMA_MODEL:
    entrypoint:
      - sh
      - -c
      - >-
        model=$${OLLAMA_MODEL:?name a model, such as qwen2.5:3b};
        ollama show "$$model" >/dev/null 2>&1 || ollama pull "$$model"
    depends_on:
      ollama:
        condition: service_healthy

  # `docker compose up proxy` starts the cluster without the single server.
  proxy:
    image: caddy:2.11
    profiles: [cluster]
    restart: unless-stopped
    environment:
      EARMARK_SITE: "${EARMARK_SITE:-:8766}"
    # A domain name in EARMARK_SITE gets a certificate, which takes ports 80 and 443. With none,
    # nothing listens behind those two, and Docker gives them spare ports.
    ports:
      - "127.0.0.1:8766:8766"
      - "${EARMARK_SITE:+80:}80"
      - "${EARMARK_SITE:+443:}443"
    volumes: ["./deploy/Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on: [earmark-1, earmark-2]

  earmark-1:
    <<: *clustered
    volumes: ["index-1:/data", "models:/models", "postgres-socket:/run/postgresql"]

  earmark-2:
    <<: *clustered
    volumes: ["index-2:/data", "models:/models", "postgres-socket:/run/postgresql"]

  # It has no network, so it needs no password: only a service that mounts its socket can connect.
  postgres:
    image: postgres:17
    profiles: [cluster]
    restart: unless-stopped
    network_mode: none
    environment:
      POSTGRES_USER: earmark
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes: ["postgres:/var/lib/postgresql/data", "postgres-socket:/run/postgresql"]
    healthcheck:
      # Over TCP, which stays closed while the first start sets the database up.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, earmark]
      interval: 3s
      retries: 40

volumes:
  data:
  models:
  qdrant:
  ollama:
  postgres:
  postgres-socket:
  certificates:
  index-1:
  index-2:
