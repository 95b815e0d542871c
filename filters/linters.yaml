filters:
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
    description: Drops links and rewritten lines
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
      - drop: ''
        before: '^In {*} line {int}:'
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
        keep: ['In x.sh line 2:', 'SC2164 (warning): Use', SC2115]
        gone: [Did you mean, shellcheck.net]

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
        captured: true
        input: |
          Gemspec/DeprecatedAttributeAssignment: # new in 1.30
            Enabled: true
          Gemspec/RequireMFA: # new in 1.23
            Enabled: true
          Style/SwapValues: # new in 1.1
            Enabled: true
          For more information: https://docs.rubocop.org/rubocop/versioning.html
          Inspecting 1 file
          C

          Offenses:

          cart.rb:1:1: C: [Correctable] Style/FrozenStringLiteralComment: Missing frozen string literal comment.
          def total
          ^
          cart.rb:2:3: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings when you don't need string interpolation or special symbols.
            "x"
            ^^^

          1 file inspected, 2 offenses detected, 2 offenses autocorrectable
        keep: ['cart.rb:2:3', 2 offenses detected]
        gone: Gemspec/RequireMFA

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
