FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir /src && rm -r /src && useradd --create-home nearkb && install -d -o nearkb /data

USER nearkb
ENV NEARKB_DATA=/data
VOLUME /data
ENTRYPOINT ["nearkb"]
