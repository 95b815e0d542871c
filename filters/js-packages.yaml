filters:
  - name: npm
    description: Folds fetches, notices and the standing advice under an error
    commands: npm
    detect: ['^npm {http|warn|WARN|error|ERR!|notice|timing|verbose} {*}', '^added {int} package{*}']
    unless: [--loglevel, --verbose, --timing, -d, --dry-run]
    rules:
      - drop: ['^npm http fetch {GET|POST} {200|304} {*}', '^npm http cache {*}', '^npm timing {*}']
        as: fetch or timing line(s)
      - use: sass-warnings
      - drop:
          - '^npm notice {New|Changelog:|To update run:|Run} {*}'
          - '{int} package{s are| is} looking for funding'
          - 'run `npm fund` for details'
          - '^npm {error|ERR!} A complete log {*}'
          - '^npm notice'
        omits: hints
      - drop: '^npm notice {num}{_}{B|kB|MB} {word}'
        as: packed file(s)
        from: aggressive
      - drop: ['^Debugger attached.', '^Waiting for the debugger to disconnect...']
        omits: debugger notices
    examples:
      - command: npm run setup
        captured: true
        input: |
          npm http fetch GET 200 https://registry.example.com/rimraf 171ms (cache updated)
          npm error code ETARGET
          npm error notarget No matching version found for rimraf@99.
          npm error notarget In most cases you or one of your dependencies are requesting a package version that doesn't exist.
          npm error A complete log of this run can be found in: /home/dev/.npm/_logs/2026-12-31T22_56_03_614Z-debug-0.log
        keep: [code ETARGET, No matching version found for rimraf@99]
        gone: [http fetch, debug-0.log]
      - command: npm install
        captured: false
        input: |
          npm warn deprecated inflight@1.0.6: This module is no longer supported.
          npm warn deprecated glob@7.2.3: Old versions are no longer supported.

          added 12 packages, and audited 13 packages in 1s

          2 packages are looking for funding
            run `npm fund` for details

          1 high severity vulnerability
        keep: ['glob@7.2.3: Old versions', added 12 packages, 1 high severity vulnerability]
        gone: funding

  - name: npm-audit
    description: Drops the install paths and links of advisories
    commands: npm audit
    detect: '^# npm audit report'
    rules:
      - rewrite: '^{title=*} - https://{word}/GHSA-{id=word}'
        to: '{title} GHSA-{id}'
        omits: links
      - drop: 'node_modules/{word}'
        omits: install paths
    examples:
      - command: npm audit
        captured: false
        input: |
          # npm audit report

          minimist  <0.2.4
          Severity: critical
          Prototype Pollution in minimist - https://example.com/advisories/GHSA-0000-1111-2222
          fix available via `npm audit fix`
          node_modules/minimist

          1 critical severity vulnerability
        keep: [minimist  <0.2.4, 'Severity: critical', GHSA-0000-1111-2222, fix available]
        gone: node_modules/minimist

  - name: pnpm
    description: Folds progress lines
    commands: pnpm
    detect: 'Progress: resolved {int}, reused {*}'
    rules:
      - drop: ['{*}Progress: resolved {int}, reused {int}, downloaded {int}, added {int}{, done|}', '^++{[+-]}']
        as: progress line(s)
    examples:
      - command: pnpm install
        captured: true
        input: |
          Progress: resolved 1, reused 0, downloaded 0, added 0
          Packages: +12
          ++++++++++++
          Progress: resolved 12, reused 0, downloaded 12, added 12, done

          dependencies:
          + rimraf 3.0.2 (6.1.7 is available)

          Done in 1.7s using pnpm v9.15.9
        keep: ['Packages: +12', + rimraf 3.0.2]
        gone: Progress

  - name: yarn
    description: Folds steps, fetches and the list of indirect dependencies
    commands: yarn
    detect: ['^yarn {add|install|upgrade} v{num}', '➤ YN0000: {*}']
    rules:
      - fold: '^info All dependencies'
        while: '{├|└}─ {word}'
        as: package(s)
      - drop:
          - '[{int}/{int}] {Resolving|Fetching|Linking|Building|Validating} {*}...'
          - '➤ YN0000: {┌|└} {Resolution step|Fetch step|Link step|Completed}{*}'
          - "➤ YN0013: │ {*} can't be found in the cache {*}"
        as: progress line(s)
      - drop: '^info Visit https://{word} for documentation about this command.'
        omits: hints
    examples:
      - command: "yarn add once --registry https://registry.example.com/"
        captured: true
        input: |
          yarn add v1.22.22
          warning package.json: No license field
          info No lockfile found.
          warning shop@1.0.0: No license field
          [1/4] Resolving packages...
          [2/4] Fetching packages...
          [3/4] Linking dependencies...
          [4/4] Building fresh packages...
          success Saved lockfile.
          warning shop@1.0.0: No license field
          success Saved 11 new dependencies.
          info Direct dependencies
          ├─ once@1.4.0
          └─ rimraf@3.0.2
          info All dependencies
          ├─ balanced-match@1.0.2
          ├─ brace-expansion@1.1.22
          ├─ concat-map@0.0.1
          ├─ fs.realpath@1.0.0
          ├─ glob@7.2.3
          ├─ inflight@1.0.6
          ├─ inherits@2.0.4
          ├─ minimatch@3.1.5
          ├─ once@1.4.0
          ├─ path-is-absolute@1.0.1
          └─ rimraf@3.0.2
          Done in 0.65s.
        keep: [Saved 11 new dependencies, rimraf@3.0.2, No license field]
        gone: [Fetching packages, concat-map]

  - name: bun
    description: Folds progress lines and lists added packages on one line
    commands: [bun install, bun add, bun update]
    detect: '^bun {install|add} v{*}'
    rules:
      - drop: ['^Resolving dependencies', '^Resolved, downloaded and extracted [{int}]']
        as: progress line(s)
      - group: '^+ {package=word}@{version=*}'
        under: '+ '
        to: '{package}@{version}'
    examples:
      - command: bun install
        captured: true
        input: |
          bun install v1.5.0 (9749a871a)
          Resolving dependencies
          Resolved, downloaded and extracted [48]
          Saved lockfile

          + once@1.4.0
          + rimraf@3.0.2 (v6.1.7 available)

          12 packages installed [116.00ms]
        keep: ['once@1.4.0, rimraf@3.0.2', 12 packages installed]
        gone: Resolving
