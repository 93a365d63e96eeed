# Build from the repository's root: docker build -f sample-app/Dockerfile .
FROM eclipse-temurin:17-jdk AS build
WORKDIR /weir
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    ./mvnw --batch-mode --no-transfer-progress -Dquick -DskipTests -pl sample-app -am package

FROM eclipse-temurin:17-jre
COPY --from=build /weir/sample-app/target/weir-sample-app.jar /weir-sample-app.jar
USER nobody
# Publish this port on the host's loopback only, as compose.yaml does: Actuator has no login here.
ENV SERVER_ADDRESS=0.0.0.0
EXPOSE 8080
ENTRYPOINT ["java", "-jar", "/weir-sample-app.jar"]
