ARG BASE_IMAGE=docker.io/library/python:3.15-slim
FROM ${BASE_IMAGE}
WORKDIR /app
COPY requirements.txt .
# The optional secret is a CA bundle, for networks that inspect TLS.
RUN --mount=type=secret,id=ca-bundle \
    if [ -s /run/secrets/ca-bundle ]; then export PIP_CERT=/run/secrets/ca-bundle; fi \
    && python3 -m venv /opt/agent \
    && /opt/agent/bin/pip install --no-cache-dir -r requirements.txt
COPY --chmod=644 agent.py .
ENV PATH=/opt/agent/bin:$PATH PYTHONUNBUFFERED=1 LISTEN_HOST=0.0.0.0
USER 65532:65532
CMD ["python", "agent.py"]
