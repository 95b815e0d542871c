filters:
  - name: docker-build
    description: Folds layer transfers and step bookkeeping, and lets other filters see each step's output
    commands: [docker build, docker buildx, docker compose, docker-compose, podman build]
    detect: ['^#{int} [internal] load {*}', '^#{int} DONE {num}s', '=> [internal] load {*}', '^Step {int}/{int} : {*}']
    prefix: '^#{task=int} {int}.{int}{ |}{line=*}'
    rules:
      - drop:
          - '{#|=> =>}{[0123456789 ]}{sha256:|extracting sha256:|transferring |resolve |exporting |preparing layers}{*}'
          - '^#{int} DONE {num}s'
          - '^#{int} ...'
          - '^#{int} [internal] load {build definition|.dockerignore|build context}{*}'
          - '^#{int} building with "{word}" instance using {*}'
          - '=> [internal] load {build definition|.dockerignore|build context}{*}'
          - '---> {Running in |Removed intermediate container |}{hex}'
          - 'Removing intermediate container {hex}'
        as: progress line(s)
    examples:
      - command: docker build -t till .
        captured: false
        input: |
          #1 [internal] load build definition from Dockerfile
          #1 transferring dockerfile: 212B done
          #1 DONE 0.0s

          #4 [1/3] FROM registry.example.com/python:3.12
          #4 sha256:0123456789abcdef0123456789abcdef 8.39MB / 28.14MB 1.1s
          #4 DONE 3.2s

          #5 [2/3] RUN pip install flask lxlm
          #5 1.204 Collecting flask
          #5 1.310 Collecting jinja2 (from flask)
          #5 1.702 ERROR: No matching distribution found for lxlm
          #5 ERROR: process "/bin/sh -c pip install flask lxlm" did not complete successfully: exit code: 1
        keep: ['[2/3] RUN pip install', '#5 1.702 ERROR: No matching distribution', 'exit code: 1']
        gone: ['sha256:', DONE, Collecting flask]

  - name: docker-pull
    description: Folds the progress of each layer in a pull or push
    commands: [docker pull, docker push]
    detect: ['{hex}: Pulling fs layer', '{hex} Pulling fs layer', '{hex}: Preparing']
    rules:
      - drop:
          - '{hex}{:|} {Pulling fs layer|Waiting|Verifying Checksum|Download complete|Pull complete|Already exists}'
          - '{hex}{:|} {Preparing|Pushed|Layer already exists}'
          - '{hex}{:|} {Downloading|Extracting|Pushing} {*}B'
        as: progress line(s)
    examples:
      - command: docker pull registry.example.com/till
        captured: false
        input: |
          latest: Pulling from till
          0123456789ab: Pulling fs layer
          0123456789ab: Download complete
          0123456789ab: Pull complete
          Status: Downloaded newer image for registry.example.com/till:latest
        keep: Downloaded newer image
        gone: Pull complete

  - name: docker-compose
    description: Folds the states that a container passes through on its way
    commands: [docker compose, docker-compose]
    detect: 'Container {word} {Creating|Starting|Stopping}'
    rules:
      - drop: '{Container|Network|Volume} {word} {Creating|Starting|Stopping|Removing|Recreate|Waiting}'
        before: '{Container|Network|Volume} {word} {Created|Started|Stopped|Removed|Recreated|Healthy|Running}'
        as: progress line(s)
    examples:
      - command: docker compose up -d
        captured: false
        input: |2
           Container till-db-1  Starting
           Container till-db-1  Started
           Container till-web-1  Starting
          Error response from daemon: port is already allocated
        keep: [till-db-1  Started, till-web-1  Starting, port is already allocated]
        gone: till-db-1  Starting

  - name: docker-ps
    description: Drops the IPv6 twin of each published port
    commands: [docker ps, docker compose ps, docker container ls]
    rules:
      - rewrite: '^{before=*}0.0.0.0:{port=int}->{target=word}, {:::|[::]:}{int}->{int}/{tcp|udp}{after=*}'
        to: '{before}0.0.0.0:{port}->{target}{after}'
        omits: IPv6 ports
        from: aggressive
    examples:
      - command: docker ps
        captured: false
        input: |
          CONTAINER ID   IMAGE   STATUS       PORTS                                   NAMES
          0123456789ab   till    Up 2 hours   0.0.0.0:80->80/tcp, [::]:80->80/tcp     till-web-1
        intensity: aggressive
        keep: ['0.0.0.0:80->80/tcp', till-web-1]
        gone: '[::]'
