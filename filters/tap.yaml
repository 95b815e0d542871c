filters:
  - name: tap
    description: Folds the passes of `node --test` and other TAP producers
    commands: [node --test, bats, tap, tape]
    detect: ['^TAP version {int}', '# Subtest: {*}', '^1..{int}']
    opens: '^TAP version {int}'
    closes: '^1..{int}'
    rules:
      - keep: 'ok {int} {*}# {SKIP|TODO|skip|todo}{*}'
      - drop: 'ok {int} {*}'
        while: ['---', 'duration_ms: {num}', "type: '{test|suite}'", '...']
        as: ok result(s)
        least: 10
      - drop: '# Subtest: {*}'
        before: '{ok|not ok} {int} - {*}'
        omits: test headings
      - drop: ['^ duration_ms: {num}', "^ failureType: 'testCodeFailure'", "^ type: 'test'"]
        omits: test timings and types
      - drop: '{Test|Suite|async Test|TestHook|async Suite}.{word} (node:{word})'
        omits: frame(s) of the test runner
    examples:
      - command: node --test n.js
        captured: true
        input: |
          TAP version 13
          # Subtest: cart
              # Subtest: adds
              ok 1 - adds
                ---
                duration_ms: 0.889228
                ...
              # Subtest: later
              ok 2 - later # SKIP
                ---
                duration_ms: 0.204864
                ...
              1..2
          ok 1 - cart
            ---
            duration_ms: 2.31902
            type: 'suite'
            ...
          # Subtest: totals
          not ok 2 - totals
            ---
            duration_ms: 1.111094
            location: '/home/dev/shop/n.js:1:134'
            failureType: 'testCodeFailure'
            error: '2 == 3'
            code: 'ERR_ASSERTION'
            name: 'AssertionError'
            expected: 3
            actual: 2
            operator: '=='
            stack: |-
              TestContext.<anonymous> (/home/dev/shop/n.js:1:152)
              Test.runInAsyncScope (node:async_hooks:206:9)
              Test.run (node:internal/test_runner/test:796:25)
              Test.processPendingSubtests (node:internal/test_runner/test:526:18)
              Suite.postRun (node:internal/test_runner/test:889:19)
              Suite.run (node:internal/test_runner/test:1150:10)
              async Test.processPendingSubtests (node:internal/test_runner/test:526:7)
            ...
          1..2
          # tests 3
          # suites 1
          # pass 1
          # fail 1
          # cancelled 0
          # skipped 1
          # todo 0
          # duration_ms 122.21614
        keep: ['later # SKIP', not ok 2 - totals, "error: '2 == 3'", 'n.js:1:152', '# fail 1']
        gone: [adds, Suite.postRun]

  - name: prove
    description: Folds Perl's passing test files
    commands: prove
    detect: '^Files={int}, Tests={int}, {*}'
    rules:
      - drop: '^{word} {[.]} ok'
        as: passing file(s)
    examples:
      - command: prove
        captured: true
        input: |
          t/adds.t .... ok
          t/slugs.t ... ok

          #   Failed test at t/totals.t line 1.
          #          got: '2'
          #     expected: '3'
          # Looks like you failed 1 test of 1.
          t/totals.t ..
          Dubious, test returned 1 (wstat 256, 0x100)
          Failed 1/1 subtests

          Test Summary Report
          -------------------
          t/totals.t (Wstat: 256 (exited 1) Tests: 1 Failed: 1)
            Failed test:  1
            Non-zero exit status: 1
          Files=3, Tests=3,  1 wallclock secs ( 0.01 usr  0.02 sys +  0.13 cusr  0.03 csys =  0.19 CPU)
          Result: FAIL
        keep: ["got: '2'", t/totals.t, 'Result: FAIL']
        gone: t/adds.t

  - name: node-test
    description: Folds the passes of the `spec` reporter of `node --test`
    commands: node --test
    detect: ['ℹ tests {int}', '✔ {*} ({num}ms)']
    opens: ['> node --test{*}', '$ node --test{*}']
    closes: 'ℹ duration_ms {num}'
    rules:
      - drop: '✔ {*} ({num}ms)'
        as: passing test(s) or suite(s)
        least: 10
      - use: node-frames
    examples:
      - command: node --test --test-reporter=spec n.js
        captured: true
        input: |
          ▶ cart
            ✔ adds (0.928381ms)
            ﹣ later (0.190077ms) # SKIP
          ✔ cart (2.363433ms)
          ✖ totals (1.182629ms)
            AssertionError [ERR_ASSERTION]: 2 == 3
                at TestContext.<anonymous> (/home/dev/shop/n.js:1:152)
          ℹ tests 3
          ℹ suites 1
          ℹ pass 1
          ℹ fail 1
          ℹ cancelled 0
          ℹ skipped 1
          ℹ todo 0
          ℹ duration_ms 126.51812
        keep: ['later (', ✖ totals, ℹ fail 1]
        gone: adds
