filters:
  - name: go-test
    description: Folds passing tests and packages that have none
    commands: [go test, gotestsum]
    detect: ['=== RUN {word}', '--- PASS: {word} ({num}s)', '? {word} [no test files]', '^ok {word} (cached)', '^ok {word} {num}s']
    opens: ['=== RUN {word}', '? {word} [no test files]', '^ok {word} (cached)', '^ok {word} {num}s']
    closes: ['? {word} [no test files]', '^{ok|FAIL} {word} {(cached)|}{*}']
    rules:
      # A start line stays above what the test printed, which nothing else attributes.
      - drop: '=== {RUN|PAUSE|CONT|NAME} {word}'
        before: ['=== {RUN|PAUSE|CONT|NAME} {word}', '--- {PASS|FAIL|SKIP}: {*}']
        omits: start lines of tests
      - drop: '--- PASS: {word} ({num}s)'
        as: passing test(s)
        least: 10
      - drop: '? {word} [no test files]'
        as: package(s) with no test files
      - drop: ['^ok {word} {num}s', '^ok {word} (cached)']
        as: passing package(s)
        least: 8
    examples:
      - command: go test -v ./...
        captured: true
        input: |
          === RUN   TestAdd
          === RUN   TestAdd/small
          === RUN   TestAdd/large
          --- PASS: TestAdd (0.00s)
              --- PASS: TestAdd/small (0.00s)
              --- PASS: TestAdd/large (0.00s)
          === RUN   TestLogs
              t_test.go:4: drawer open
          --- PASS: TestLogs (0.00s)
          === RUN   TestTotal
          === RUN   TestTotal/empty
          === RUN   TestTotal/tax
              t_test.go:5: got 2, want 3
          --- FAIL: TestTotal (0.00s)
              --- PASS: TestTotal/empty (0.00s)
              --- FAIL: TestTotal/tax (0.00s)
          FAIL
          FAIL	example.com/till	0.003s
          ?   	example.com/till/cmd	[no test files]
          FAIL
        keep: ["=== RUN   TestTotal/tax\n    t_test.go:5: got 2, want 3", drawer open, '--- FAIL: TestTotal/tax', "FAIL\texample.com/till"]
        gone: [TestAdd, till/cmd]

  - name: go
    description: Folds module downloads
    commands: go
    detect: '^go: downloading {word} {word}'
    unless: [-x, -n]
    rules:
      - drop: '^go: {downloading|extracting} {word} v{word}'
        as: module download(s)
    examples:
      - command: go build ./...
        captured: false
        input: |
          go: downloading example.com/money v1.4.0
          go: downloading example.com/clock v0.2.1
          # example.com/till
          ./till.go:9:2: undefined: total
        keep: 'undefined: total'
        gone: example.com/money
