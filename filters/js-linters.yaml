filters:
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
