# Two instances that share their limits through one Redis.
x-instance: &instance
  build:
    context: ..
    dockerfile: sample-app/Dockerfile
  environment:
    SPRING_DATA_REDIS_HOST: redis
  depends_on: [redis]

services:
  one:
    <<: *instance
    ports: ["127.0.0.1:8081:8080"]
  two:
    <<: *instance
    ports: ["127.0.0.1:8082:8080"]
  redis:
    image: redis:7-alpine
