filters:
  - name: git-log
    description: Puts each commit's header and subject on one line
    commands: [git log, git show]
    detect: '^commit {hex}{*}'
    unless: [--date, --relative-date, --format, --pretty, --no-abbrev, --no-abbrev-commit]
    rules:
      - section: '^commit {hex}{*}'
        while: ['', '^ {*}', '^{Author|Date|Merge}: {*}']
        rules:
          - rewrite: '^commit {hash=hex}{refs=*}'
            then:
              - '^Author: {author=*} <{*}>'
              - '^Date: {word} {month=word} {day=int} {word} {year=int} {word}'
              - ''
              - '^    {subject=*}'
            to: '{hash:10}{refs} {month} {day} {year} {author}: {subject}'
            omits: emails, times, full hashes
          - rewrite: '^commit {hash=hex}{refs=*}'
            then:
              - '^Merge: {parents=*}'
              - '^Author: {author=*} <{*}>'
              - '^Date: {word} {month=word} {day=int} {word} {year=int} {word}'
              - ''
              - '^    {subject=*}'
            to: '{hash:10}{refs} (Merge: {parents}) {month} {day} {year} {author}: {subject}'
            omits: emails, times, full hashes
          - drop: ''
            before: ['^commit {hex}{*}', '^ {word} | {*}']
          - drop: '^    {*}'
            omits: bodies of commit messages
            from: aggressive
    examples:
      - command: git log --stat
        captured: true
        input: |
          commit cd83e444ee328695b30d7f797501b2ebdf6488fd
          Merge: 77e42ec c0c0ecc
          Author: dev <dev@example.com>
          Date:   Thu Dec 31 22:55:47 2026 +0000

              Merge branch 'tidy'

          commit 77e42ecbe7e1061cf7f16032db57ce697b3d7db9
          Author: dev <dev@example.com>
          Date:   Thu Dec 31 22:55:47 2026 +0000

              Count further

           b.txt | 21 +++++++++++++++++++++
           1 file changed, 21 insertions(+)

          commit c0c0ecce68be1f6c85080c748c550352f98f2422
          Author: dev <dev@example.com>
          Date:   Thu Dec 31 22:55:47 2026 +0000

              Capitalise b

              It starts a sentence.

           a.txt | 2 +-
           1 file changed, 1 insertion(+), 1 deletion(-)

          commit d0b09a097ff21df53e6aa46199b4e4982062f6ac
          Author: dev <dev@example.com>
          Date:   Thu Dec 31 22:55:47 2026 +0000

              Add the notes

           a.txt | 3 +++
           b.txt | 9 +++++++++
           2 files changed, 12 insertions(+)
        keep: ['(Merge: 77e42ec c0c0ecc)', 'c0c0ecce68 Dec 31 2026 dev: Capitalise b', It starts a sentence., 'b.txt | 21']
        gone: dev@example.com
      - command: git show HEAD^2
        captured: true
        input: |
          commit c0c0ecce68be1f6c85080c748c550352f98f2422
          Author: dev <dev@example.com>
          Date:   Thu Dec 31 22:55:47 2026 +0000

              Capitalise b

              It starts a sentence.

          diff --git a/a.txt b/a.txt
          index de98044..7be73ce 100644
          --- a/a.txt
          +++ b/a.txt
          @@ -1,3 +1,3 @@
           a
          -b
          +B
           c
        keep: ["@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", 'dev: Capitalise b']
        gone: dev@example.com

  - name: git-diff
    description: Drops the ids of the blobs that a patch compares
    commands: [git diff, git show, git log, git stash show, gh pr diff]
    detect: '^diff --git {*}'
    unless: [--full-index, --raw, --abbrev]
    rules:
      - drop: '^index {hex}..{hex}{ 100644|}'
        omits: '"index" lines'
    examples:
      - command: git diff
        captured: true
        input: |
          diff --git a/a.txt b/a.txt
          index 5626abf..f719efd 100644
          --- a/a.txt
          +++ b/a.txt
          @@ -1 +1 @@
          -one
          +two
        keep: ['-one', '+two']
        gone: 5626abf
  - name: git-status
    description: Drops git's advice and lists files by their state
    commands: git status
    detect: ['^Changes to be committed:', '^Changes not staged for commit:', '^Untracked files:', '^Unmerged paths:']
    rules:
      - drop: ['^  (use "git {*})', '^  (fix conflicts and {*})', '^  (commit or discard the untracked {*})']
        omits: hints
      - group: '^ {state=modified|new file|deleted|both modified|both added|typechange}: {path=word}'
        under: ' {state}: '
        to: '{path}'
    examples:
      - command: git status
        captured: true
        input: |
          On branch main
          You have unmerged paths.
            (fix conflicts and run "git commit")
            (use "git merge --abort" to abort the merge)

          Changes to be committed:
          	new file:   c.txt
          	new file:   d.txt

          Unmerged paths:
            (use "git add <file>..." to mark resolution)
          	both modified:   a.txt

          Changes not staged for commit:
            (use "git add <file>..." to update what will be committed)
            (use "git restore <file>..." to discard changes in working directory)
          	modified:   b.txt

          Untracked files:
            (use "git add <file>..." to include in what will be committed)
          	todo.txt
        keep: [You have unmerged paths., 'new file: c.txt, d.txt', 'both modified:   a.txt', 'modified:   b.txt', todo.txt]
        gone: to update what will be committed

  - name: git-transfer
    description: Drops the progress of clone, fetch, pull and push
    commands: [git clone, git fetch, git pull, git push]
    detect: ['remote: Enumerating objects: {*}', 'Enumerating objects: {*}']
    rules:
      - drop:
          - '{remote: |}{Enumerating|Counting|Compressing|Receiving|Writing|Unpacking} objects: {int}{*}done.'
          - '{remote: |}{Resolving deltas|Updating files}: 100% {*}'
          - '{remote: |}Total {int} (delta {int}), {*}'
          - 'Delta compression using up to {int} threads{.|}'
        as: progress line(s)
    examples:
      - command: "git clone --progress file:///home/dev/notes copy"
        captured: true
        input: |
          Cloning into 'copy'...
          remote: Enumerating objects: 18, done.
          remote: Counting objects: 100% (18/18), done.
          remote: Compressing objects: 100% (13/13), done.
          Receiving objects: 100% (18/18), 1.30 KiB | 1.30 MiB/s, done.
          Resolving deltas: 100% (2/2), done.
          remote: Total 18 (delta 2), reused 0 (delta 0), pack-reused 0 (from 0)
        keep: Cloning into 'copy'
        gone: Compressing objects

  - name: git-change
    description: Shortens what commit, merge and pull say of each file
    commands: [git commit, git merge, git pull, git rebase, git cherry-pick, git stash]
    detect: '{int} file{s|} changed, {*})'
    rules:
      - group: '^ {verb=create|delete} mode {mode=int} {path=word}'
        under: ' {verb} mode {mode} '
        to: '{path}'
      - group: '^Auto-merging {path=word}'
        under: 'Auto-merging '
        to: '{path}'
    examples:
      - command: git merge tidy
        captured: true
        input: |
          Auto-merging a.txt
          CONFLICT (content): Merge conflict in a.txt
          Automatic merge failed; fix conflicts and then commit the result.
        keep: ['CONFLICT (content): Merge conflict in a.txt', Automatic merge failed]
      - command: git pull
        captured: false
        input: |
          Fast-forward
           src/cart.py | 31 +++++++++++++++++++++++++------
           src/tax.py  |  4 ++++
           2 files changed, 29 insertions(+), 6 deletions(-)
           create mode 100644 src/tax.py
           create mode 100644 src/vat.py
        keep: [29 insertions, 'create mode 100644 src/tax.py, src/vat.py']
        gone: 'create mode 100644 src/vat.py'

  - name: jj
    description: Drops the email hosts and times of Jujutsu's log
    commands: jj
    rules:
      - rewrite: '^{node=@|○|◆}  {change=word} {user=word}@{word} {day=word} {int}:{int}:{int} {rest=*}'
        to: '{node} {change} {user} {day} {rest}'
        omits: email hosts, times
    examples:
      - command: jj log
        captured: true
        input: |
          @  rlouvvop dev@example.com 2026-12-31 23:11:46 fcfbcd80
          │  (empty) Round half up
          ○  nxworntt dev@example.com 2026-12-31 23:11:45 32fe8571
          │  Add the till
          ◆  zzzzzzzz root() 00000000
        keep: ['rlouvvop dev 2026-12-31 fcfbcd80', Round half up, zzzzzzzz root()]
        gone: '23:11:46'

  - name: gh
    description: Shortens GitHub Actions logs and lists of checks
    commands: [gh run, gh pr checks]
    detect: '{*}Z ##[endgroup]'
    prefix: '{*}{int}-{int}-{int}T{int}:{int}:{num}Z{ |}{line=*}'
    rules:
      - drop: ['##[endgroup]', 'shell: /usr/bin/bash {*}', "Download action repository '{*}", '[command]/usr/bin/git {*}']
        as: runner line(s)
      - rewrite: '{check=*} {state=pass|skipping} {time=word} https://{word}'
        to: '{check} {state} {time}'
        omits: links of checks that did not fail
    examples:
      - command: gh run view 81 --log-failed
        captured: false
        input: |
          test	Run tests	2026-03-02T10:15:04.1200000Z shell: /usr/bin/bash -e {0}
          test	Run tests	2026-03-02T10:15:04.1300000Z ##[endgroup]
          test	Run tests	2026-03-02T10:15:09.5000000Z cannot reach the database
          test	Run tests	2026-03-02T10:15:09.6000000Z ##[error]Process completed with exit code 1.
        keep: [cannot reach the database, exit code 1]
        gone: endgroup
      - command: gh pr checks
        captured: false
        input: |
          lint	pass	31s	https://example.com/shop/actions/runs/81/job/1
          unit tests	fail	2m4s	https://example.com/shop/actions/runs/81/job/2
        keep: [lint pass 31s, job/2]
        gone: job/1

  - name: glab
    description: Drops the runner's own lines from GitLab job logs
    commands: glab ci
    detect: 'Running with gitlab-runner {*}'
    rules:
      - drop:
          - 'section_{start|end}:{int}:{word}'
          - 'Running with gitlab-runner {*}'
          - '{Preparing environment|Getting source from Git repository|Created fresh repository.}'
          - '{Pulling|Using} docker image {*} ...'
          - 'Skipping Git submodules setup'
          - 'Cleaning up project directory and file based variables'
        as: runner line(s)
    examples:
      - command: glab ci trace test
        captured: false
        input: |
          Running with gitlab-runner 17.5.0 (66a723c3)
          Preparing environment
          Getting source from Git repository
          $ ./check
          cannot reach the database
          ERROR: Job failed: exit code 1
        keep: [$ ./check, cannot reach the database, Job failed]
        gone: Preparing environment
