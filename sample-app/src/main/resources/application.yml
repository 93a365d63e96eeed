spring:
  application.name: catalogue
  # Counts are kept in memory until a Redis is named:
  # data.redis.host: localhost

weir:
  policies:
    browse:                     # by the client's address
      paths: /books
      limits: 5/m
    search:                     # never more than 500 in any hour
      paths: /search
      algorithm: sliding-log
      limits: 500/h
    api:                        # by API key; a key that no tier lists counts against the address
      paths: /api/**
      algorithm: sliding-log
      limits: 7/s
      block-for: 1s
      key: token:API_KEY
      tiers:
        gold: { keys: [DEF321], limits: 15/s, block-for: 500ms }
    exports:                    # no paths: ReportController names it
      limits: 2/h
