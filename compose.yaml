# A site on one machine with one NVIDIA GPU. Settings go in .env: see docs/deployment.md.
name: comvas

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # It rotates.

x-app: &app
  <<: *service
  build: { context: ., target: app }
  init: true
  env_file: .env
  environment: &addresses
    DATABASE_URL: postgres://comvas:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/comvas
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
    - adapters:/data/adapters
    - hub:/hub
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-gpu: &gpu
  build: { context: ., target: gpu }
  shm_size: 2gb

services:
  migrate:
    <<: *app
    command: [migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *app
    command: [web, --host, 0.0.0.0, --processes, "${WEB_PROCESSES:-2}"]
    ports: ["127.0.0.1:8000:8000"] # For the proxy alone.
    ulimits: { nofile: 65536 }
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz/web')"]
      start_period: 1m

  worker:
    <<: *app
    command: [worker]
    environment:
      <<: *addresses
      COMVAS_ENGINE_URL: http://vllm:8001
      COMVAS_CONCURRENCY: ${COMVAS_CONCURRENCY:-16}
    stop_grace_period: 45s
    healthcheck:
      test: [CMD, comvas, worker, --health]
      start_period: 30m

  vllm:
    <<: [*gpu, *service]
    command: [vllm, --host, 0.0.0.0]
    init: true
    env_file: .env
    volumes:
      - adapters:/data/adapters # The worker unpacks personal models here, and names the path to vLLM.
      - hub:/hub
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["0"], capabilities: [gpu] }]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8001/health')"]
      start_period: 30m

  trainer:
    <<: [*gpu, *app]
    command: [trainer]
    profiles: [trainer]
    deploy:
      resources:
        reservations:
          # Not vLLM's, which keeps nearly all of its GPU's memory.
          devices: [{ driver: nvidia, device_ids: ["${TRAINER_GPU:-1}"], capabilities: [gpu] }]

  postgres:
    <<: *service
    image: postgres:15
    environment:
      POSTGRES_USER: comvas
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    # Its log would otherwise quote a failed statement or row, question and all.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, comvas]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""] # It holds nothing that must outlast a restart.
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  adapters:
  data:
  hub:
  postgres:
