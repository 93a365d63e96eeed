server.servlet.context-path: /app
management.endpoint.health.group.live: { include: ping, additional-path: "server:/healthz" }
weir:
  headers: none
  policies:
    login: { paths: /login, methods: POST, algorithm: sliding-log, limits: 3/15m, count: 401 }
    staff: { paths: /staff/login, limits: 3/15m, count: 401 }
    addresses: { paths: /api/**, limits: 6/m }
    users: { paths: /api/**, limits: 2/m, key: principal }
    probes: { paths: "/actuator/**, /healthz/**", limits: 1/m }
    guesses: { paths: /healthz, limits: 2/m, count: 401 }
    partners: { paths: /partner/**, limits: 2/m, key: principal }
    bad-tokens: { paths: /partner/**, limits: 3/m, count: 401 }
