# Linux for staff on macOS and Windows. docs/reference/isolation.md shows how to use it.
FROM debian:12

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        python3 python3-venv python3-tk default-jdk-headless junit4 junit5 gcc g++ libc6-dev make valgrind \
    && rm -rf /var/lib/apt/lists/*

# The distributions that your assignments name under `packages`.
ARG PACKAGES=""
COPY . /usr/src/grader
RUN python3 -m venv /opt/grader \
    && /opt/grader/bin/pip install --no-cache-dir /usr/src/grader $PACKAGES

# A user who is given with --user has no home folder for the cache.
ENV PATH=/opt/grader/bin:$PATH XDG_CACHE_HOME=/tmp/cache
WORKDIR /course
ENTRYPOINT ["grader"]
