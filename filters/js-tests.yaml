filters:
  - name: jest
    description: Folds passing tests and suites, and the source around a failing line
    commands: jest
    detect: ['^Test Suites: {*} total', '● {*} › {*}', 'PASS {word}.{test|spec}.{*}']
    opens: ['PASS {word}.{js|jsx|ts|tsx|mjs|cjs}{*}', 'FAIL {word}.{js|jsx|ts|tsx|mjs|cjs}{*}']
    closes: '^Test Suites: {*} total'
    rules:
      - drop: 'PASS {word}.{js|jsx|ts|tsx|mjs|cjs}{*}'
        before: ['{PASS|FAIL} {*}', '', '{✓|√} {*}']
        as: passing suite(s)
      - use: ticked-tests
      - section: '● {*}'
        until: ['at {*}', '● {*}', '^{PASS|FAIL|Test Suites:} {*}']
        rules:
          # A message may hold a table with numbered rows, so only the lines around the marked one go.
          - drop: '^ {int} |{*}'
            before: '> {int} |{*}'
            omits: surrounding source
          - fold: '| {[^]}'
            while: '^ {int} |{*}'
            omits: surrounding source
      - use: node-frames
    examples:
      - command: npm test
        captured: true
        input: |
          > shop@1.0.0 test
          > jest --verbose a.test b.test

            console.log
              drawer open

                at Object.log (a.test.js:3:32)

          FAIL ./a.test.js
            cart
              ✓ adds (6 ms)
              ✓ logs (26 ms)
              ✕ totals (7 ms)

            ● cart › totals

              expect(received).toBe(expected) // Object.is equality

              Expected: 3
              Received: 2

                3 |   test("logs", () => { console.log("drawer open"); });
                4 |   test("totals", () => {
              > 5 |     expect(2).toBe(3);
                  |               ^
                6 |   });
                7 | });
                8 |

                at Object.toBe (a.test.js:5:15)

          PASS ./b.test.js
            ✓ slugs

          Test Suites: 1 failed, 1 passed, 2 total
          Tests:       1 failed, 3 passed, 4 total
          Snapshots:   0 total
          Time:        0.928 s
          Ran all test suites matching /a.test|b.test/i.
        keep: [drawer open, ✕ totals, 'Expected: 3', '> 5 |     expect(2).toBe(3);', 'a.test.js:5:15', '1 failed, 3 passed']
        gone: [✓ adds, b.test.js]

  - name: vitest
    description: Folds passing tests and files, and the source around a failing line
    commands: vitest
    detect: ['RUN v{num} {*}', 'Test Files {int} {*})']
    opens: 'RUN v{num} {*}'
    closes: 'Test Files {int} {*})'
    rules:
      - drop: '✓ {*} ({int} test{s|}){*}'
        as: passing file(s)
      - keep: '✓ {*} ({int} tests | {*}'
      - use: ticked-tests
      - section: '❯ {*}:{int}:{int}'
        while: ['{int}|{*}', '| {[^]}']
        rules:
          - use: underlined-excerpt
      - use: node-frames
    examples:
      - command: vitest run --globals a.test b.test
        captured: true
        input: |2
           RUN  v3.2.7 /home/dev/shop

          stdout | a.test.js > cart > logs
          drawer open

           ❯ a.test.js (3 tests | 1 failed) 11ms
             ✓ cart > adds 1ms
             ✓ cart > logs 1ms
             × cart > totals 8ms
               → expected 2 to be 3 // Object.is equality
           ✓ b.test.js (1 test) 2ms

          ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯

           FAIL  a.test.js > cart > totals
          AssertionError: expected 2 to be 3 // Object.is equality

          - Expected
          + Received

          - 3
          + 2

           ❯ a.test.js:5:15
                3|   test("logs", () => { console.log("drawer open"); });
                4|   test("totals", () => {
                5|     expect(2).toBe(3);
                 |               ^
                6|   });
                7| });

          ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯


           Test Files  1 failed | 1 passed (2)
                Tests  1 failed | 3 passed (4)
             Start at  22:55:54
             Duration  630ms (transform 38ms, setup 0ms, collect 13ms, tests 13ms, environment 0ms, prepare 175ms)
        keep: [drawer open, × cart > totals, 'a.test.js:5:15', '5|     expect(2).toBe(3);', 1 failed | 3 passed]
        gone: [cart > adds, b.test.js, '4|   test("totals"']

  - name: mocha
    description: Folds passing tests
    commands: mocha
    detect: '{int} passing ({int}{ms|s|m})'
    # Mocha has no banner, but a package manager echoes the script that it runs.
    opens: ['> mocha{ |}{*}', '$ mocha{ |}{*}']
    closes: '{int} passing ({int}{ms|s|m})'
    rules:
      - use: ticked-tests
      - use: node-frames
    examples:
      - command: mocha m.js
        captured: true
        input: |2
            cart
              ✔ adds
              ✔ removes
              1) totals


            2 passing (7ms)
            1 failing

            1) cart
                 totals:

                AssertionError [ERR_ASSERTION]: 2 == 3
                + expected - actual

                -2
                +3

                at Context.<anonymous> (m.js:1:105)
                at process.processImmediate (node:internal/timers:483:21)
        keep: [2 passing, 1 failing, 2 == 3, 'm.js:1:105']
        gone: removes

  - name: playwright
    description: Folds passing tests
    commands: playwright test
    detect: '^Running {int} test{s|} using {int} worker{*}'
    opens: '^Running {int} test{s|} using {int} worker{*}'
    closes: ['{int} passed ({word})', '{int} failed']
    rules:
      - use: ticked-tests
      - drop: '^[{int}/{int}] {*} › {*}'
        spare: 1
        omits: start lines of tests
    examples:
      - command: playwright test e2e --reporter=list
        captured: true
        input: |
          Running 3 tests using 1 worker

            ✓  1 e2e/c.spec.js:1:49 › adds (4ms)
            ✓  2 e2e/c.spec.js:1:69 › removes (0ms)
            ✘  3 e2e/c.spec.js:1:92 › totals (10ms)


            1) e2e/c.spec.js:1:92 › totals ───────────────────────────────────────────────────────────────────

              Error: expect(received).toBe(expected) // Object.is equality

              Expected: 3
              Received: 2

              > 1 | const {test,expect}=require("@playwright/test");test("adds",()=>{});test("removes",()=>{});test("totals",()=>{expect(2).toBe(3)})
                  |                                                                                                                         ^
                2 |
                  at /home/dev/shop/e2e/c.spec.js:1:121

              Error Context: test-results/e2e-c-totals/error-context.md

            1 failed
              e2e/c.spec.js:1:92 › totals ────────────────────────────────────────────────────────────────────
            2 passed (1.1s)
        keep: [✘  3, 'Expected: 3', 1 failed, 2 passed]
        gone: › adds

  - name: bun-test
    description: Folds passing tests and the source above a failing line
    commands: bun test
    detect: '^bun test v{*}'
    # A poll may have missed the banner, so a file's heading opens too.
    opens: ['^bun test v{*}', '^{word}.test.{ts|tsx|js|jsx}:', '^{word}.spec.{ts|tsx|js|jsx}:']
    closes: '^Ran {int} test{s|} across {int} file{*}'
    rules:
      - drop: '^{(pass)|✓} {*}'
        as: passing test(s)
        least: 10
      - drop: '{int} |{*}'
        before: '{[^]}'
        spare: 1
        omits: surrounding source
    examples:
      - command: bun test ./a.test.js ./b.test.js
        captured: true
        input: |
          bun test v1.5.0 (9749a871a)

          a.test.js:
          (pass) cart > adds
          drawer open
          (pass) cart > logs [0.47ms]
          1 | describe("cart", () => {
          2 |   test("adds", () => {});
          3 |   test("logs", () => { console.log("drawer open"); });
          4 |   test("totals", () => {
          5 |     expect(2).toBe(3);
                            ^
          error: expect(received).toBe(expected)

          Expected: 3
          Received: 2

                at <anonymous> (/home/dev/shop/a.test.js:5:15)
          (fail) cart > totals [2.33ms]

          b.test.js:
          (pass) slugs

           3 pass
           1 fail
           1 expect() calls
          Ran 4 tests across 2 files. [37.00ms]
        keep: [drawer open, '5 |     expect(2).toBe(3);', (fail) cart > totals, 1 fail]
        gone: [cart > adds, 'test("adds"']
      - command: bun run test
        captured: true
        input: |
          $ bun run --filter "*" test
          @shop/cart test: bun test v1.5.0 (9749a871a)
          @shop/tax test: bun test v1.5.0 (9749a871a)
          @shop/cart test: 
          @shop/cart test: cart.test.ts:
          @shop/tax test: 
          @shop/tax test: tax.test.ts:
          @shop/tax test: (pass) tax rounds case 1 [0.08ms]
          @shop/tax test: (pass) tax rounds case 2
          @shop/tax test: (pass) tax rounds case 3
          @shop/tax test: (pass) tax rounds case 4
          @shop/tax test: (pass) tax rounds case 5
          @shop/tax test: (pass) tax rounds case 6
          @shop/tax test: (pass) tax rounds case 7
          @shop/tax test: (pass) tax rounds case 8
          @shop/tax test: (pass) tax rounds case 9
          @shop/tax test: (pass) tax rounds case 10
          @shop/tax test: (pass) tax rounds case 11
          @shop/tax test: (pass) tax rounds case 12
          @shop/tax test: error: expect(received).toBe(expected)
          @shop/tax test: 
          @shop/tax test: Expected: 120
          @shop/tax test: Received: 110
          @shop/tax test: 
          @shop/tax test: (fail) tax is added [0.13ms]
          @shop/tax test: 
          @shop/tax test:  12 pass
          @shop/tax test:  1 fail
          @shop/tax test:  13 expect() calls
          @shop/tax test: Ran 13 tests across 1 file. [8.00ms]
          @shop/tax test: Exited with code 1
          @shop/cart test: (pass) cart rounds case 1 [0.10ms]
          @shop/cart test: (pass) cart rounds case 2 [0.01ms]
          @shop/cart test: (pass) cart rounds case 3
          @shop/cart test: (pass) cart rounds case 4
          @shop/cart test: (pass) cart rounds case 5
          @shop/cart test: (pass) cart rounds case 6
          @shop/cart test: (pass) cart rounds case 7
          @shop/cart test: (pass) cart rounds case 8
          @shop/cart test: (pass) cart rounds case 9
          @shop/cart test: (pass) cart rounds case 10
          @shop/cart test: (pass) cart rounds case 11
          @shop/cart test: (pass) cart rounds case 12
          @shop/cart test: 
          @shop/cart test:  12 pass
          @shop/cart test:  0 fail
          @shop/cart test:  12 expect() calls
          @shop/cart test: Ran 12 tests across 1 file. [25.00ms]
          @shop/cart test: Exited with code 0
          error: script "test" exited with code 1
        keep: ["[… 12 passing tests]", "(fail) tax is added"]
        gone: ["rounds case 7"]
