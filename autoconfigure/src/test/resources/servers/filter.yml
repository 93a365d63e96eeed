weir:
  client-ip.depth: 1
  whitelist: [10.20.0.0/16]
  policies:
    login: { paths: /login, limits: 2/m }
    items: { paths: "/items/{id}", limits: 2/m }
    reads: { paths: /reads, methods: get, limits: 2/m }
    files: { paths: /files/**, exclude-paths: "/files/public/**, /files/docs/", limits: 2/m }
    dispatches: { paths: "/deferred, /deferred-result, /forward, /target, /broken", limits: 2/m }
    cors: { paths: /cors, limits: 2/m }
    log: { paths: /log, algorithm: sliding-log, limits: 1/2s }
    two: { paths: /two, algorithm: sliding-log, limits: [2/500ms, 3/h] }
    blocking: { paths: /blocking, limits: 1/s, block-for: 30s }
    pausing: { paths: /pausing, limits: [1/s, 100/h], block-for: 30s }
    costly: { paths: /costly, limits: 10/m, cost: 4 }
    trial: { paths: /trial, limits: 1/m, shadow: true }
    live: { paths: /live, limits: 1/m }
    plans:
      paths: /plans
      limits: 2/m
      block-for: 5m
      key: token:API_KEY
      tiers:
        gold: { keys: [DEF321, "0123"], limits: 4/m, block-for: 1m }
        staff: { keys: STAFF, limits: unlimited }
        silver: { limits: 3/m }
    tenants: { paths: /tenants, limits: 2/m, key: header:Tenant }
    hosts: { paths: /hosts, limits: 2/m, key: host }
    names: { paths: /names, limits: 2/m, key: param:user }
    shops: { paths: "/shops/{shop}/**", limits: 2/m, key: path:shop }
    regions: { paths: /regions, limits: 2/m, key: bean:region }
    pairs: { paths: /pairs, limits: 1/m, key: [header:A, header:B] }
    everyone: { paths: /shared, limits: 10/m, key: global }
    each: { paths: /shared, limits: 1/m, key: header:User }
    addresses: { paths: /shared, limits: 50/m }
    one-each: { paths: /shared-too, limits: 1/m, key: header:User }
    ten-in-all: { paths: /shared-too, limits: 10/m, key: global }
    failures: { paths: /status/**, limits: 3/m, count: [401, 5xx] }
