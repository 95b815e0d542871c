filters:
  - name: docker-build
    description: Folds layer transfers and step bookkeeping, and lets other filters see each step's output
    commands: [docker build, docker buildx, docker compose, docker-compose, podman build]
    detect: ['^#{int} [internal] load {*}', '^#{int} DONE {num}s', '=> [internal] load {*}', '^Step {int}/{int} : {*}']
    prefix: '^#{int} {int}.{int}{ |}{line=*}'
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

  - name: kubectl
    description: Folds unchanged resources, rollout progress and the empty fields of `describe`
    commands: [kubectl, oc]
    rules:
      - drop: '^{word}/{word} unchanged'
        as: unchanged resource(s)
      - drop: '^Waiting for {*} rollout to finish: {*}'
        spare: 1
        as: progress line(s)
      - drop: '{Annotations|Host Port|Host Ports|Node-Selectors|ConfigMapOptional}: {<none>|<nil>|0/TCP}'
        omits: empty field(s)
      - drop: '{Container ID|Image ID}: {word}'
        omits: container and image ids
    examples:
      - command: kubectl apply -f k8s/
        captured: false
        input: |
          service/till unchanged
          deployment.apps/till configured
          Error from server (Forbidden): secrets "till" is forbidden
        keep: [till configured, Forbidden]
        gone: service/till

  - name: helm
    description: Folds the waiting of `--debug` and repository updates
    commands: helm
    rules:
      - drop: ['{*}[debug] {Deployment|StatefulSet|DaemonSet} is not ready: {*}']
        spare: 1
        as: progress line(s)
      - drop: ['...Successfully got an update from the {word} chart repository', 'Hang tight while we grab {*}']
        as: progress line(s)
    examples:
      - command: helm upgrade till ./chart --wait --debug
        captured: false
        input: |
          ready.go:303: [debug] Deployment is not ready: shop/till. 0 out of 2 expected pods are ready
          ready.go:303: [debug] Deployment is not ready: shop/till. 1 out of 2 expected pods are ready
          Error: UPGRADE FAILED: context deadline exceeded
        keep: [1 out of 2, UPGRADE FAILED]
        gone: 0 out of 2

  - name: terraform
    description: Folds refreshes, waiting and the unknown values of new resources, for Terraform and OpenTofu
    commands: [terraform, tofu, terragrunt]
    detect: ['^Terraform will perform the following actions:', '^OpenTofu will perform the following actions:']
    rules:
      - drop:
          - '^{*}: {Refreshing state...|Reading...|Read complete after}{*}'
          - '^{*}: Still {creating|modifying|destroying|reading}... [{*}]'
          - '^- {Finding|Installing|Reusing previous version of} {*}'
        as: progress line(s)
      - drop: '^{*}: {Creating...|Modifying...|Destroying...}{*}'
        before: '^{*}: {Creation|Modifications|Destruction} complete after {*}'
        as: progress line(s)
      - drop: '+ {word} = (known after apply)'
        as: attribute(s) known after apply
      - drop:
          - '^{Terraform|OpenTofu} used the selected providers to generate the following execution{*}'
          - '^plan. Resource actions are indicated with the following symbols:'
          - "^Note: You didn't use the -out option to save this plan{*}"
          - '^guarantee to take exactly these actions if you run {*}'
        omits: hints
    examples:
      - command: terraform plan
        captured: true
        input: |
          terraform_data.queue: Refreshing state... [id=a29b367a-021e-0757-dca8-b95dc47e24df]
          terraform_data.topic: Refreshing state... [id=c680a798-c965-5f5f-bb9b-68389c351c11]

          Terraform used the selected providers to generate the following execution
          plan. Resource actions are indicated with the following symbols:
            ~ update in-place

          Terraform will perform the following actions:

            # terraform_data.queue will be updated in-place
            ~ resource "terraform_data" "queue" {
                  id     = "a29b367a-021e-0757-dca8-b95dc47e24df"
                ~ input  = "orders" -> "refunds"
                ~ output = "orders" -> (known after apply)
              }

          Plan: 0 to add, 1 to change, 0 to destroy.

          ─────────────────────────────────────────────────────────────────────────────

          Note: You didn't use the -out option to save this plan, so Terraform can't
          guarantee to take exactly these actions if you run "terraform apply" now.
        keep: [terraform_data.queue will be updated in-place, '"orders" -> "refunds"', '0 to add, 1 to change, 0 to destroy']
        gone: [Refreshing state, -out option]
      - command: terraform apply -auto-approve
        captured: true
        input: |
          Terraform used the selected providers to generate the following execution
          plan. Resource actions are indicated with the following symbols:
            + create

          Terraform will perform the following actions:

            # terraform_data.queue will be created
            + resource "terraform_data" "queue" {
                + id     = (known after apply)
                + input  = "orders"
                + output = (known after apply)
              }

            # terraform_data.topic will be created
            + resource "terraform_data" "topic" {
                + id     = (known after apply)
                + input  = "events"
                + output = (known after apply)
              }

          Plan: 2 to add, 0 to change, 0 to destroy.
          terraform_data.topic: Creating...
          terraform_data.topic: Creation complete after 0s [id=c680a798-c965-5f5f-bb9b-68389c351c11]
          terraform_data.queue: Creating...
          terraform_data.queue: Creation complete after 0s [id=a29b367a-021e-0757-dca8-b95dc47e24df]

          Apply complete! Resources: 2 added, 0 changed, 0 destroyed.
        keep: ['input  = "events"', Creation complete, 'Apply complete! Resources: 2 added']
        gone: ['id     = (known', Creating...]

  - name: pulumi
    description: Folds the progress of an update
    commands: pulumi
    rules:
      - drop: ['^@ {updating|previewing update|destroying|refreshing}{[.]}', '{+|~|-} {*} {creating|updating|deleting} ({num}s)']
        as: progress line(s)
    examples:
      - command: pulumi up --yes --non-interactive
        captured: false
        input: |2
           +  aws:s3:Bucket receipts creating (0s)
          @ updating....
           +  aws:s3:Bucket receipts creating (2s) error: BucketAlreadyExists
        keep: BucketAlreadyExists
        gone: '@ updating'

  - name: ansible
    description: Folds tasks that changed nothing or were skipped
    commands: ansible-playbook
    detect: ['^PLAY RECAP {[*]}', '^TASK [{*}] {[*]}']
    rules:
      - drop: '^TASK [{*}] {[*]}'
        then: ['^{ok|skipping}: [{word}]', '']
        as: task(s) that were ok or skipped
      - drop: ['^{ok|skipping}: [{word}]', '^{ok|skipping}: [{word}] => (item={*})']
        as: ok or skipped result(s)
    examples:
      - command: "ansible-playbook -c local -i localhost, -e ansible_python_interpreter=/usr/bin/python3 play.yml"
        captured: true
        input: |
          PLAY [localhost] ***************************************************************

          TASK [Check the disk] **********************************************************
          ok: [localhost]

          TASK [Rotate logs] *************************************************************
          skipping: [localhost]

          TASK [Write the config] ********************************************************
          changed: [localhost]

          TASK [Start the app] ***********************************************************
          [ERROR]: Task failed: Module failed: non-zero return code
          Origin: /home/dev/till/play.yml:7:5

          5   - {name: Rotate logs, command: "true", when: false}
          6   - {name: Write the config, command: "true"}
          7   - {name: Start the app, command: "false"}
                ^ column 5

          fatal: [localhost]: FAILED! => {"changed": true, "cmd": ["false"], "delta": "0:00:00.003508", "end": "2026-12-31 22:58:09.407105", "msg": "non-zero return code", "rc": 1, "start": "2026-12-31 22:58:09.403597", "stderr": "", "stderr_lines": [], "stdout": "", "stdout_lines": []}

          PLAY RECAP *********************************************************************
          localhost                  : ok=2    changed=1    unreachable=0    failed=1    skipped=1    rescued=0    ignored=0
        keep: [Write the config, 'changed: [localhost]', non-zero return code, failed=1]
        gone: Check the disk

  - name: aws
    description: Folds the progress of S3 transfers
    commands: aws s3
    rules:
      - drop: '^Completed {*} with {*} remaining{ (calculating...)|}'
        as: progress line(s)
      - rewrite: '^{verb=upload|download|copy}: {word} to {target=word}'
        to: '{verb}: {target}'
        omits: sources of transfers
    examples:
      - command: aws s3 sync site s3://till
        captured: false
        input: |
          Completed 256.0 KiB/1.2 MiB (1.1 MiB/s) with 2 file(s) remaining
          upload: site/index.html to s3://till/index.html
          upload failed: site/app.js to s3://till/app.js An error occurred (AccessDenied)
        keep: ['upload: s3://till/index.html', AccessDenied]
        gone: Completed

  - name: gcloud
    description: Folds waiting dots and standing notices
    commands: [gcloud, gsutil]
    rules:
      - drop: ['^...{[.]}', '^{*}...{[.]}done{.|}']
        spare: 1
        as: progress line(s)
      - drop:
          - '^Updates are available for some Google Cloud CLI components.{*}'
          - '^To take a quick anonymous survey, run:'
          - '$ gcloud {components update|survey}'
        omits: hints
    examples:
      - command: gcloud run deploy till
        captured: false
        input: |
          Creating Revision..........done
          Routing traffic......done
          ERROR: (gcloud.run.deploy) The container failed to start.
        keep: failed to start
        gone: Creating Revision
