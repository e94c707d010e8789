# From the repository's root:  docker build -f infra/deploy/Dockerfile -t freshet .
# The image holds freshet alone. Kafka and PostgreSQL come from KAFKA_BROKERS and DATABASE_URL.
FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# Packing builds, and package.json's "files" stays the one list of what ships.
RUN npm pack && mkdir /app && tar -xzf freshet-*.tgz -C /app --strip-components=1 && cp package-lock.json /app
WORKDIR /app
RUN npm ci --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-bookworm-slim
COPY --from=build /app /app
RUN chmod +x /app/dist/services/cli/main.js && ln -s /app/dist/services/cli/main.js /usr/local/bin/freshet
ENV NODE_ENV=production FRESHET_HOST=0.0.0.0 FRESHET_PORT=8470
USER node
EXPOSE 8470
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.FRESHET_PORT + '/readyz').then(r => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["freshet"]
CMD ["--help"]
