filters:
  - name: kubectl
    description: Folds unchanged resources, rollout progress and the empty fields of `describe`
    commands: [kubectl apply, kubectl rollout, kubectl describe, oc apply, oc rollout, oc describe]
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
        from: aggressive
    examples:
      - command: kubectl apply -f k8s/
        captured: false
        input: |
          service/till unchanged
          deployment.apps/till configured
          Error from server (Forbidden): secrets "till" is forbidden
        keep: [till configured, Forbidden]
        gone: service/till

  - name: terraform
    description: Folds refreshes, waiting and the unknown values of new resources, for Terraform and OpenTofu
    commands: [terraform, tofu, terragrunt]
    detect: ['^Terraform will perform the following actions:', '^OpenTofu will perform the following actions:']
    unless: [TF_LOG=1]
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
    unless: [-v, --verbose]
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
