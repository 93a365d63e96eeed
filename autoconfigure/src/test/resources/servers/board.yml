server.servlet.context-path: /app
management.endpoints.web:
  exposure.include: weir, weirboard
  path-mapping.weir: limits
management.endpoint.weir.access: unrestricted
weir.policies.api: { paths: /api/**, limits: 3/m }
