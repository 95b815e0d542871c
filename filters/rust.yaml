filters:
  - name: cargo
    description: Folds downloads and compiled crates, and drops rustc's and Clippy's standing advice
    commands: cargo
    detect:
      - '^ Compiling {word} v{num}{*}'
      - '^ Checking {word} v{num}{*}'
      - '^ Finished {*} target(s) in {*}'
      - '^error: could not compile {*}'
      - '--> {word}.rs:{int}:{int}'
    unless: [-v, --verbose]
    opens: ['^ Compiling {word} v{num}{*}', '^ Checking {word} v{num}{*}', '^ Downloading crates ...']
    closes: ['^ Finished {*} target(s) in {*}', '^error: could not compile {*}']
    rules:
      - gather: '^warning: {message=*}'
        then: '--> {place=word}'
        while: ['|{*}', '{int} |{*}', '= {*}']
        unless: ['^{help|note}: {*}', '...{*}', '::: {*}']
        under: '{message}'
        to: '{place}'
        as: warning
        least: 8
      - drop: '^ {Compiling|Checking|Documenting} {word} v{num}{*}'
        as: crate(s) being built
      - drop:
          - '^ {Downloaded|Downloading} {word} v{num}{*}'
          - '^ {Downloaded|Downloading} {int} crate{*}'
          - '^ Downloading crates ...'
          - '^ Updating {*} index'
          - '^ Building [{[=> ]}] {int}/{int}{*}'
          - '^ Blocking waiting for file lock on package cache'
        as: progress line(s)
      - drop:
          - '= help: for further information visit https://{word}'
          - '= help: to override `-D warnings` add `#[allow({word})]`'
          - '= note: this {error|warning} originates in the {*} (in Nightly builds, {*})'
          - '^Some errors have detailed explanations: {*}'
          - '^For more information about {an|this} error, try `rustc --explain {word}`.'
        omits: hints
      - rewrite: '= note: `#[{level=warn|deny}({lint=word})]` {*}on by default'
        to: '= {level}({lint})'
        omits: lint defaults
      # `~` is rustc's own sign for a changed line.
      - rewrite: '|'
        then: ['{int} - {*}', '{line=int} +{source=*}', '|']
        to: '{line} ~{source}'
        omits: lines that suggestions replace
      - drop: '^ |'
    examples:
      - command: cargo clippy
        captured: true
        input: |2
              Checking itoa v1.0.19
              Checking abacus v0.1.0 (/home/dev/abacus)
          warning: unneeded `return` statement
           --> src/lib.rs:1:30
            |
          1 | pub fn half(n: i32) -> i32 { return n / 2; }
            |                              ^^^^^^^^^^^^
            |
            = help: for further information visit https://rust-lang.github.io/rust-clippy/rust-1.95.0/index.html#needless_return
            = note: `#[warn(clippy::needless_return)]` on by default
          help: remove `return`
            |
          1 - pub fn half(n: i32) -> i32 { return n / 2; }
          1 + pub fn half(n: i32) -> i32 { n / 2}
            |

          warning: `abacus` (lib) generated 1 warning (run `cargo clippy --fix --lib -p abacus -- ` to apply 1 suggestion)
              Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.15s
        keep: [unneeded `return` statement, 'src/lib.rs:1:30', 'clippy::needless_return', 1 ~ pub fn, generated 1 warning]
        gone: [Checking itoa, for further information, 1 - pub fn]
      - command: cargo build
        captured: true
        input: |2
             Compiling abacus v0.1.0 (/home/dev/abacus)
          error[E0308]: mismatched types
           --> src/lib.rs:6:23
            |
          6 | pub fn name() -> u8 { "x" }
            |                  --   ^^^ expected `u8`, found `&str`
            |                  |
            |                  expected `u8` because of return type

          For more information about this error, try `rustc --explain E0308`.
          error: could not compile `abacus` (lib) due to 1 previous error
        keep: ['error[E0308]: mismatched types', expected `u8`, could not compile]
        gone: rustc --explain

  - name: cargo-test
    description: Folds passing tests and targets that have none
    commands: cargo test
    detect: ['^test result: {word} {int} passed; {*}', '^running {int} test{s|}', '^test {*} ... ok']
    opens: '^running {int} test{s|}'
    closes: '^test result: {word} {int} passed; {*}'
    rules:
      - drop: '^test {*} ... ok'
        as: passing test(s)
        least: 10
      - drop: '^ {Running|Doc-tests} {*}'
        then: ['', '^running 0 tests', '', '^test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; {*}']
        as: target(s) with no tests
      - rewrite: '^ Running {target=*} ({word}-{hex})'
        to: 'Running {target}'
        omits: paths of test binaries
      - drop: 'note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace'
        omits: hints
    examples:
      - command: cargo test
        captured: true
        input: |2
             Compiling itoa v1.0.19
             Compiling abacus v0.1.0 (/home/dev/abacus)
              Finished `test` profile [unoptimized + debuginfo] target(s) in 0.37s
               Running unittests src/lib.rs (target/debug/deps/abacus-4986287e6c03bf20)

          running 4 tests
          test halves_four ... ok
          test halves_six ... ok
          test huge ... ignored
          test rounds_up ... FAILED

          failures:

          ---- rounds_up stdout ----

          thread 'rounds_up' (30688) panicked at src/lib.rs:4:26:
          assertion `left == right` failed
            left: 1
           right: 2
          note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


          failures:
              rounds_up

          test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s

          error: test failed, to rerun pass `--lib`
        keep: [huge ... ignored, rounds_up ... FAILED, 'src/lib.rs:4:26', 'left: 1', 2 passed; 1 failed]
        gone: [halves_four, RUST_BACKTRACE]

  - name: nextest
    description: Folds passing tests
    commands: cargo nextest
    detect: ['Nextest run ID {*}', 'PASS [{_}{num}s] {*}']
    opens: 'Nextest run ID {*}'
    closes: 'Summary [{*}] {*} run: {*}'
    rules:
      - drop: 'PASS [{_}{num}s] {*}'
        as: passing test(s)
        least: 10
      - drop: ['running 1 test', 'test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; {*}']
        as: line(s) of single-test harnesses
        from: aggressive
    examples:
      - command: cargo nextest run --no-fail-fast
        captured: true
        input: |2
              Finished `test` profile [unoptimized + debuginfo] target(s) in 0.01s
          ────────────
           Nextest run ID 79278152-e227-4be1-b6ac-ef8712268a5d with nextest profile: default
              Starting 3 tests across 1 binary (1 test skipped)
                  PASS [   0.005s] (1/3) abacus halves_four
                  PASS [   0.007s] (2/3) abacus halves_six
                  FAIL [   0.005s] (3/3) abacus rounds_up
            stdout ───

              running 1 test
              test rounds_up ... FAILED

              failures:

              failures:
                  rounds_up

              test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s

            stderr ───

              thread 'rounds_up' (30726) panicked at src/lib.rs:4:26:
              assertion `left == right` failed
                left: 1
               right: 2
              note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace

          ────────────
               Summary [   0.012s] 3 tests run: 2 passed, 1 failed, 1 skipped
                  FAIL [   0.005s] (3/3) abacus rounds_up
          error: test run failed
        keep: [abacus rounds_up, 'right: 2', '3 tests run: 2 passed, 1 failed, 1 skipped']
        gone: halves_six
