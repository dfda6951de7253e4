FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# The `prepare` script builds, and the sources are not here yet.
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:24-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --ignore-scripts

# Runs the k6 scenarios and checks the books afterwards; see the k6 service in docker-compose.yml.
FROM build AS load
COPY --from=grafana/k6:1.2.3 /usr/bin/k6 /usr/local/bin/k6
USER node
ENTRYPOINT ["/app/node_modules/.bin/tsx", "/app/load/run.ts"]

FROM node:24-slim AS service
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 ADMIN_PORT=3100
WORKDIR /app
COPY package.json LICENSE ./
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/src/cli/main.js && ln -s /app/dist/src/cli/main.js /usr/local/bin/flashsale
USER node
EXPOSE 3000 3100
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.ADMIN_PORT || process.env.PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["flashsale"]
CMD ["serve"]
