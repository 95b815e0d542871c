# Linters that print one `path:line: message` a finding need no filter: RTK groups those whatever printed them.
filters:
  - name: ruff
    description: Drops the preview of each fix
    commands: ruff check
    detect: '[*] {int} fixable with the `--fix` option{*}'
    unless: --diff
    rules:
      - fold: '^help: {*}'
        while: ['|', '{int} |{*}', '{int} {+|-}{*}', '^ -{*}']
        omits: previews of fixes
    examples:
      - command: ruff check bad.py
        captured: true
        input: |
          I001 [*] Import block is un-sorted or un-formatted
           --> bad.py:1:1
            |
          1 | import os
            | ^^^^^^^^^
          2 | def f(x: int, y=[]) -> str:
          3 |     z = 1
            |
          help: Organize imports
            |
          1 | import os
          2 +
          3 +
          4 | def f(x: int, y=[]) -> str:
            |

          F401 [*] `os` imported but unused
           --> bad.py:1:8
            |
          1 | import os
            |        ^^
          2 | def f(x: int, y=[]) -> str:
          3 |     z = 1
            |
          help: Remove unused import: `os`
            |
            - import os
          1 | def f(x: int, y=[]) -> str:
            |

          B006 Do not use mutable data structures for parameter defaults
           --> bad.py:2:17
            |
          1 | import os
          2 | def f(x: int, y=[]) -> str:
            |                 ^^
          3 |     z = 1
          4 |     return x
            |
          help: Replace with `None`; initialize within function
            |
          1 | import os
            - def f(x: int, y=[]) -> str:
          2 + def f(x: int, y=None) -> str:
          3 +     if y is None:
          4 +         y = []
          5 |     z = 1
            |
          note: This is an unsafe fix and may change runtime behavior

          F841 Local variable `z` is assigned to but never used
           --> bad.py:3:5
            |
          1 | import os
          2 | def f(x: int, y=[]) -> str:
          3 |     z = 1
            |     ^
          4 |     return x
            |
          help: Remove assignment to unused variable `z`
            |
          2 | def f(x: int, y=[]) -> str:
            -     z = 1
          3 |     return x
            |
          note: This is an unsafe fix and may change runtime behavior

          Found 4 errors.
          [*] 2 fixable with `--fix` (2 unsafe fixes available with `--fix --unsafe-fixes`).
        keep: [F401, 'bad.py:1:8', 'Remove unused import: `os`', '3 |     z = 1', Found]
        gone: '- import os'

  - name: mypy
    description: Drops links to the manual, and the source that `--pretty` echoes
    commands: [mypy, dmypy]
    detect: '^Found {int} error{s|} in {int} file{s|} ({*})'
    rules:
      - drop: '{word}: note: See https://{word}{*}'
        omits: hints
      - use: echoed-source
    examples:
      - command: mypy --strict --pretty bad.py
        captured: true
        input: |
          bad.py:2: error: Function is missing a type annotation for one or more
          parameters  [no-untyped-def]
              def f(x: int, y=[]) -> str:
              ^~~~~~~~~~~~~~~~~~~~~~~~~~~
          bad.py:4: error: Incompatible return value type (got "int", expected "str")
          [return-value]
                  return x
                         ^
          Found 2 errors in 1 file (checked 1 source file)
        keep: ['bad.py:4: error: Incompatible return value type', '[return-value]', Found 2 errors]
        gone: return x

  - name: pyright
    description: Drops the start-up lines and the notice of a new version
    commands: [pyright, basedpyright]
    rules:
      - drop:
          - 'WARNING: there is a new pyright version available {*}'
          - 'Please install the new version or set PYRIGHT_PYTHON_FORCE_VERSION to `latest`'
          - '{No configuration file found.|Searching for source files|No include entries specified; assuming}{*}'
          - 'Auto-excluding {word}'
        as: start-up line(s)
    examples:
      - command: pyright
        captured: false
        input: |
          WARNING: there is a new pyright version available (v1.1.380 -> v1.1.390).
          Please install the new version or set PYRIGHT_PYTHON_FORCE_VERSION to `latest`
          /home/dev/till/bad.py:4:12 - error: Type "int" is not assignable to return type "str" (reportReturnType)
          1 error, 0 warnings, 0 informations
        keep: [reportReturnType, 1 error]
        gone: new pyright version

  - name: pylint
    description: Drops the module headings, which each finding's path repeats
    commands: pylint
    detect: '************* Module {word}'
    rules:
      - drop: '************* Module {word}'
        before: '{word}:{int}:{int}: {*}'
        omits: module headings
    examples:
      - command: pylint bad.py
        captured: true
        input: |
          ************* Module bad
          bad.py:1:0: C0114: Missing module docstring (missing-module-docstring)
          bad.py:2:0: C0116: Missing function or method docstring (missing-function-docstring)
          bad.py:2:0: W0102: Dangerous default value [] as argument (dangerous-default-value)
          bad.py:2:14: W0613: Unused argument 'y' (unused-argument)
          bad.py:3:4: W0612: Unused variable 'z' (unused-variable)
          bad.py:1:0: W0611: Unused import os (unused-import)

          ----------------------------------------------------------------------
          Your code has been rated at 0.00/10 -- below fail-under threshold (10)
        keep: ['bad.py:3:4: W0612', rated at 0.00/10]
        gone: Module bad

  - name: flake8
    description: Drops the source that `--show-source` echoes, at aggressive intensity
    commands: flake8
    rules:
      - use: echoed-source
        from: aggressive
    examples:
      - command: flake8 --show-source bad.py
        captured: true
        input: |
          bad.py:1:1: F401 'os' imported but unused
          import os
          ^
          bad.py:2:1: E302 expected 2 blank lines, found 0
          def f(x: int, y=[]) -> str:
          ^
          bad.py:3:5: F841 local variable 'z' is assigned to but never used
              z = 1
              ^
        intensity: aggressive
        keep: 'bad.py:3:5: F841'
        gone: z = 1

  - name: black
    description: Lists files on one line, for Black and `ruff format`
    commands: [black, ruff format]
    detect: ['^would reformat {word}', '^Would reformat: {word}']
    rules:
      - group: '^{verb=would reformat|Would reformat:|reformatted} {path=word}'
        under: '{verb} '
        to: '{path}'
    examples:
      - command: black --check bad.py test_u.py tests
        captured: true
        input: |
          would reformat /home/dev/till/tests/test_ok.py
          would reformat /home/dev/till/tests/test_till.py
          would reformat bad.py
          would reformat test_u.py

          Oh no! 💥 💔 💥
          4 files would be reformatted, 1 file would be left unchanged.
        keep: ['bad.py, test_u.py', 4 files would be reformatted]
        gone: would reformat test_u.py

  - name: pre-commit
    description: Folds hooks that passed or had no files
    commands: [pre-commit, prek]
    detect: ['{*}..{[.]}Passed', '{*}..{[.]}Failed']
    rules:
      - drop: '{*}..{[.]}Passed'
        as: passing hook(s)
      - drop: '{*}.(no files to check)Skipped'
        as: hook(s) with no files
      - drop: ['[INFO] {Initializing|Installing} environment for {word}', '[INFO] {Once installed|This may take} {*}']
        as: progress line(s)
    examples:
      - command: pre-commit run --all-files
        captured: true
        input: |
          check spelling...........................................................Passed
          check json...........................................(no files to check)Skipped
          flake8...................................................................Failed
          - hook id: c
          - exit code: 1

          bad.py:1:1: F401 'os' imported but unused
          bad.py:2:1: E302 expected 2 blank lines, found 0
          bad.py:3:5: F841 local variable 'z' is assigned to but never used
        keep: [Failed, 'hook id: c', F841]
        gone: [check spelling, check json]

  - name: shellcheck
    description: Puts each line of the script beside its place, and drops links and rewritten lines
    commands: shellcheck
    detect: '^In {*} line {int}:'
    rules:
      - drop: '^For more information:'
        while: 'https://www.shellcheck.net/wiki/{*}'
        omits: links
      - drop: '^Did you mean:'
        then: '{*}'
        before: ''
        omits: previews of fixes
      - rewrite: '^In {path=*} line {number=int}:'
        then: '^{source=*}'
        to: '{path}:{number}: {source}'
        omits: headings
      - rewrite: '{[-^]} SC{code=int} ({level=word}): {message=*}'
        to: '^ SC{code} {level}: {message}'
      - drop: ''
    examples:
      - command: shellcheck x.sh
        captured: true
        input: |
          In x.sh line 2:
          cd $1
          ^---^ SC2164 (warning): Use 'cd ... || exit' or 'cd ... || return' in case cd fails.
             ^-- SC2086 (info): Double quote to prevent globbing and word splitting.

          Did you mean:
          cd "$1" || exit


          In x.sh line 3:
          rm -r $2/*
                ^--^ SC2115 (warning): Use "${var:?}" to ensure this never expands to /* .
                ^-- SC2086 (info): Double quote to prevent globbing and word splitting.

          Did you mean:
          rm -r "$2"/*

          For more information:
            https://www.shellcheck.net/wiki/SC2115 -- Use "${var:?}" to ensure this nev...
            https://www.shellcheck.net/wiki/SC2164 -- Use 'cd ... || exit' or 'cd ... |...
            https://www.shellcheck.net/wiki/SC2086 -- Double quote to prevent globbing ...
        keep: ['x.sh:2: cd $1', 'SC2164 warning: Use', SC2115]
        gone: [Did you mean, shellcheck.net]

  - name: eslint
    description: Closes up the columns of findings
    commands: eslint
    detect: '✖ {int} problem{s|} ({*})'
    rules:
      - rewrite: '^ {line=int}:{column=int} {level=error|warning} {message=*}  {rule=word}'
        to: ' {line}:{column} {level} {message} ({rule})'
    examples:
      - command: eslint src/cart.js
        captured: true
        input: |
          /home/dev/shop/src/cart.js
            1:1   error    Unexpected var, use let or const instead  no-var
            1:28  warning  Expected '===' and instead saw '=='       eqeqeq

          ✖ 2 problems (1 error, 1 warning)
            1 error and 0 warnings potentially fixable with the `--fix` option.
        keep: ['1:1 error Unexpected var, use let or const instead (no-var)', '2 problems (1 error, 1 warning)']
        gone: '1:1   error'

  - name: biome
    description: Drops the preview of each fix
    commands: biome
    detect: '^Checked {int} file{s|} in {word} {*}'
    rules:
      - fold: '{i|ℹ} {Safe|Unsafe|Suggested} fix: {*}'
        while: ['', '{[0123456789 ]}│{*}', '│{*}']
        omits: previews of fixes
      - drop: ''
    examples:
      - command: biome lint src/cart.js
        captured: true
        input: |
          src/cart.js:1:12 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

            × This is an unexpected use of the debugger statement.

            > 1 │ var x = 1; debugger; if (x == 2) {}
                │            ^^^^^^^^^
              2 │

            i A debugger statement pauses the program when a debugger is open. It is meant for debugging only, and it should not be left in code that is shipped.

            i Unsafe fix: Remove debugger statement

              1 │ var·x·=·1;·debugger;·if·(x·==·2)·{}
                │            ----------

          src/cart.js:1:28 lint/suspicious/noDoubleEquals  FIXABLE  ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

            × Using == may be unsafe if you are relying on type coercion.

            > 1 │ var x = 1; debugger; if (x == 2) {}
                │                            ^^
              2 │

            i == is only allowed when comparing against null.

            i Unsafe fix: Use === instead.

              1 │ var·x·=·1;·debugger;·if·(x·===·2)·{}
                │                              +

          Checked 1 file in 19ms. No fixes applied.
          Found 2 errors.
          lint ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━

            × Some errors were emitted while running checks.
        keep: ['src/cart.js:1:12 lint/suspicious/noDebugger', '> 1 │ var x = 1;', Use === instead, Found 2 errors]
        gone: var·x

  - name: oxlint
    description: Keeps each finding's own line and drops the source around it
    commands: oxlint
    detect: '^Finished in {word} on {int} file{s|} {*} threads.'
    rules:
      - section: '{,-|╭─}[{*}]'
        while: ['{int} {[|│]}{*}', '{:|·} {*}']
        rules:
          - use: underlined-excerpt
      - drop: '{`----|╰────}'
    examples:
      - command: oxlint src
        captured: true
        input: |2
            ! eslint(no-debugger): `debugger` statement is not allowed
             ,-[src/cart.js:1:12]
           1 | var x = 1; debugger; if (x == 2) {}
             :            ^^^^^^^^^
             `----
            help: Remove the debugger statement

          Found 1 warning and 0 errors.
          Finished in 24ms on 2 files with 96 rules using 2 threads.
        keep: [no-debugger, 'src/cart.js:1:12', '1 | var x = 1;', Found 1 warning]
        gone: '`----'

  - name: prettier
    description: Folds unchanged files and lists the others on one line
    commands: prettier
    detect: ['^Checking formatting...', '{word} {int}ms (unchanged)']
    rules:
      - drop: '^{word} {int}ms (unchanged)'
        as: unchanged file(s)
      - group: '^[warn] {path=word}'
        under: '[warn] '
        to: '{path}'
    examples:
      - command: prettier --write src b.test.js
        captured: true
        input: |
          src/cart.js 37ms
          src/index.js 3ms
          b.test.js 4ms (unchanged)
        keep: src/cart.js
        gone: b.test.js

  - name: golangci-lint
    description: Drops the runner's information lines, and at aggressive intensity the echoed source
    commands: golangci-lint
    rules:
      - drop: ['level=info msg={*}', 'INFO [{*}] {*}']
        as: progress line(s)
      - use: echoed-source
        from: aggressive
    examples:
      - command: golangci-lint run -v
        captured: false
        input: |
          level=info msg="[config_reader] Used config file .golangci.yml"
          till.go:9:12: Error return value of `f.Close` is not checked (errcheck)
          	f.Close()
          	       ^
          1 issues:
        keep: ['till.go:9:12', errcheck, f.Close()]
        gone: config_reader

  - name: rubocop
    description: Drops the list of cops that are not configured yet
    commands: rubocop
    detect: '^Inspecting {int} file{s|}'
    rules:
      - drop: '^{word}/{word}: # new in {num}'
        then: 'Enabled: true'
        as: cop(s) not yet configured
      - use: echoed-source
        from: aggressive
    examples:
      - command: rubocop
        captured: false
        input: |
          Lint/EmptyClass: # new in 1.3
            Enabled: true
          Inspecting 1 file
          C
          cart.rb:2:7: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings.
          1 file inspected, 1 offense detected, 1 offense autocorrectable
        keep: ['cart.rb:2:7', 1 offense detected]
        gone: Lint/EmptyClass

  - name: phpstan
    description: Drops the progress bar and links to the manual
    commands: phpstan
    rules:
      - drop: '{int}/{int} [{*}] {int}%'
        as: progress line(s)
      - drop: '💡 {See:|Learn more:|Learn more at} https://{word}'
        omits: hints
    examples:
      - command: vendor/bin/phpstan analyse
        captured: false
        input: |2
           12/12 [▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓] 100%
            Line   Cart.php
            14     Method Cart::total() should return int but returns string.
           [ERROR] Found 1 error
        keep: [should return int, Found 1 error]
        gone: 12/12

shapes:
  # A line of source, with only an underline beneath it.
  echoed-source:
    - keep: '{word}:{int}:{*}'
    - drop: '^ {*}'
      then: '{[~^]}'
      omits: quoted source
