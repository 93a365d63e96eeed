server.servlet.context-path: /app
weir:
  headers: none
  policies:
    login: { paths: /login, methods: POST, algorithm: sliding-log, limits: 3/15m, count: 401 }
    addresses: { paths: /api/**, limits: 6/m }
    users: { paths: /api/**, limits: 2/m, key: principal }
    probes: { paths: /actuator/**, limits: 1/m }
