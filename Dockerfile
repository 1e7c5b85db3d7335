FROM python:3.11-slim-trixie

# pg_dump and pg_restore of every supported server, from PostgreSQL's own repository: no pg_dump reads a newer one.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-common \
    && /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y \
    && apt-get install -y --no-install-recommends $(seq -f 'postgresql-client-%g' 14 18) \
    && rm -rf /var/lib/apt/lists/*

# Give PyTorch's CPU index here to leave out several GB of CUDA libraries, which thi does not use.
ARG PIP_EXTRA_INDEX_URL
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src

# Compile caches and everything else that thi writes go to this user's home, which is a volume.
RUN useradd --uid 10001 --create-home --home-dir /var/lib/thi thi \
    && install -d -o thi -g thi -m 700 /var/lib/thi /var/lib/thi/inbox
ENV THI_HOME=/var/lib/thi
USER thi
WORKDIR /var/lib/thi
CMD ["thi", "--help"]
