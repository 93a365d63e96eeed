weir:
  on-failure: deny
  policies:
    strict: { paths: /strict, limits: 2/h }
    open: { paths: /open, limits: 2/h, on-failure: allow }
    alone: { paths: /alone, limits: 2/h, on-failure: local }
    trial: { paths: /trial, limits: 2/h, shadow: true }
    early: { paths: /late, limits: 2/h, on-failure: local }
