# docker compose up                                       the demo, on http://127.0.0.1:3000
# docker compose exec flashsale flashsale token alice     a buyer's token
# docker compose exec flashsale grep ADMIN_TOKEN .env     the admin token
# docker compose run --rm k6 [scenario]                   9,000 buyers for 1,000 units, or another scenario
#
# For a real shop, remove `--demo`, which lets buyers mark their own orders as paid.
# An order is answered once MySQL has it. This Redis syncs every write, so you may also choose ORDER_ACK=redis.
name: flashsale

x-open-files: &open-files
  nofile: { soft: 65536, hard: 65536 }

services:
  # Makes this installation's passwords and keys on the first run, so that none is shipped.
  secrets:
    image: redis:8
    network_mode: none
    volumes: [secrets:/secrets]
    working_dir: /secrets
    entrypoint: [sh, -euc]
    command:
      - |
        test -f .env && exit
        random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
        random > redis-password
        random > mysql-password
        echo "requirepass $$(cat redis-password)" > redis.conf
        cat > .env.new <<END
        REDIS_URL=redis://:$$(cat redis-password)@redis:6379
        DATABASE_URL=mysql://flashsale:$$(cat mysql-password)@mysql:3306/flashsale?allowPublicKeyRetrieval=true
        ADMIN_TOKEN=$$(random)
        JWT_SECRET=$$(random)
        END
        mv .env.new .env

  redis:
    image: redis:8
    command: redis-server /secrets/redis.conf --appendonly yes --appendfsync always --maxmemory-policy noeviction --save ''
    volumes: [redis:/data, secrets:/secrets:ro]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: REDISCLI_AUTH=$$(cat /secrets/redis-password) redis-cli ping | grep -q PONG
      interval: 2s
      start_period: 60s
    restart: unless-stopped

  mysql:
    image: mysql:8.4
    command: --innodb-buffer-pool-size=1G --innodb-redo-log-capacity=256M --max-connections=500 --skip-log-bin
    environment:
      MYSQL_DATABASE: flashsale
      MYSQL_USER: flashsale
      MYSQL_PASSWORD_FILE: /secrets/mysql-password
      MYSQL_RANDOM_ROOT_PASSWORD: 'yes'
      MYSQL_ROOT_HOST: localhost
    volumes: [mysql:/var/lib/mysql, secrets:/secrets:ro]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: MYSQL_PWD=$$(cat /secrets/mysql-password) mysql -h 127.0.0.1 -u flashsale -e 'SELECT 1' flashsale
      interval: 2s
      start_period: 120s
    restart: unless-stopped

  # The image brings its own health check, on /readyz.
  flashsale:
    build: { context: ., target: service }
    command: serve --demo
    # The second is for payments, admin routes and health checks, out of the crowd's way.
    ports: ['127.0.0.1:${PORT:-3000}:3000', '127.0.0.1:${ADMIN_PORT:-3100}:3100']
    volumes: [secrets:/secrets:ro]
    # Settings are read from the .env of the working folder. Variables set here override it.
    working_dir: /secrets
    depends_on:
      redis: { condition: service_healthy }
      mysql: { condition: service_healthy }
    init: true
    ulimits: *open-files
    sysctls: { net.core.somaxconn: 65535 }
    stop_grace_period: 30s
    restart: unless-stopped

  k6:
    profiles: [k6]
    build: { context: ., target: load }
    entrypoint: [/app/node_modules/.bin/tsx, /app/load/run.ts, --url, 'http://flashsale:3000']
    command: oversell
    volumes: [secrets:/secrets:ro]
    working_dir: /secrets
    depends_on:
      flashsale: { condition: service_healthy }
    init: true
    ulimits: *open-files

volumes:
  secrets:
  redis:
  mysql:
