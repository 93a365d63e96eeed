spring.main.lazy-initialization: true
weir:
  whitelist: [192.0.2.1, 127.0.0.1]
  policies:
    addresses: { paths: /address, limits: 100/m }
    hosts: { paths: /host, limits: 100/m, key: host }
