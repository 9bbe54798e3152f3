# Two images: `app` for web processes and workers, and `gpu` for vLLM and the trainer.

FROM python:3.11-slim-bookworm AS base
ENV COMVAS_HOME=/data HF_HOME=/hub PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
# A new volume takes its owner from the folder that it covers.
RUN useradd --create-home --uid 1000 comvas \
    && install -d -o comvas -g comvas -m 700 /data /data/adapters /hub
WORKDIR /home/comvas
COPY requirements.txt /source/
ENTRYPOINT ["comvas"]

FROM base AS gpu
# Triton compiles vLLM's LoRA kernels when they are first used.
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
RUN pip install -r /source/requirements.txt vllm
COPY . /source
RUN pip install '/source[gpu]'
USER comvas
CMD ["vllm", "--host", "0.0.0.0"]

FROM base AS app
# The usual torch would bring gigabytes of CUDA libraries.
RUN pip install --no-deps torch --index-url https://download.pytorch.org/whl/cpu \
    && pip install -r /source/requirements.txt
COPY . /source
RUN pip install /source
USER comvas
CMD ["web", "--host", "0.0.0.0"]
