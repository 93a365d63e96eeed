server: { address: 127.0.0.1, port: 0, shutdown: immediate }
spring.main.banner-mode: "off"
logging.level.root: warn
management:
  health.redis.enabled: false
  endpoints.web.exposure.include: weir, weirboard
weir.policies:
  api:
    paths: /api/**
    limits: 3/h
    key: header:X-User
    tiers.gold: { keys: [carol], limits: 5/h }
  search: { paths: /search, limits: 1/h, shadow: true }
  stream: { paths: /stream, limits: 20/s }
