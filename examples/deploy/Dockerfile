# From the root of the repository:
#
#   docker build --file examples/deploy/Dockerfile --tag tokenwring:0.2.0 .

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
# The socket's directory lets the group through, and the store's lets nobody in.
RUN cargo build --release --locked --bin wring \
    && install -D target/release/wring /image/usr/local/bin/wring \
    && install -d -m 0750 /data/run/tokenwring \
    && install -d -m 0700 /data/lib/tokenwring

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image/ /
COPY --from=build --chown=10001:10001 /data/run/ /run/
COPY --from=build --chown=10001:10001 /data/lib/ /var/lib/
USER 10001:10001
ENV WRING_SOCKET=/run/tokenwring/wring.sock \
    WRING_SOCKET_MODE=660 \
    WRING_STATE_DIR=/var/lib/tokenwring
VOLUME ["/var/lib/tokenwring", "/run/tokenwring"]
ENTRYPOINT ["wring"]
CMD ["serve"]
