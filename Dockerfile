ARG BASE_IMAGE=docker.io/library/python:3.15-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
COPY operator operator
# The optional secret is a CA bundle, for networks that inspect TLS:
#   --secret id=ca-bundle,src=/etc/ssl/certs/ca-certificates.crt
RUN --mount=type=secret,id=ca-bundle \
    if [ -s /run/secrets/ca-bundle ]; then export PIP_CERT=/run/secrets/ca-bundle; fi \
    && python3 -m venv /opt/lgpersist \
    && /opt/lgpersist/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="langgraph-persistence-operator" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /opt/lgpersist /opt/lgpersist
# kopf asks for the user's name, and a uid that the cluster chooses has no passwd entry.
ENV PATH=/opt/lgpersist/bin:$PATH USER=lgpersist PYTHONUNBUFFERED=1
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["lgpersist"]
