# From the top of the repository: docker build -f deploy/Dockerfile -t kubectl-edge:0.1.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
COPY benches benches
COPY fuzz fuzz
RUN cargo build --release --locked

FROM debian:bookworm-slim
COPY --from=build /build/target/release/kubectl-edge /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["kubectl-edge"]
CMD ["doctor"]
