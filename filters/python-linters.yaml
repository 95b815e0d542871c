filters:
  - name: ruff
    description: Drops the preview of each fix, and the source around each finding
    commands: ruff check
    detect: '[*] {int} fixable with the `--fix` option{*}'
    unless: --diff
    rules:
      - section: '--> {word}:{int}:{int}'
        while: ['|{*}', '{int} |{*}']
        rules:
          - keep: '{int} | {[/|]}{*}'
          - use: underlined-excerpt
          - drop: '|'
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
    description: Drops links to the manual
    commands: [mypy, dmypy]
    detect: '^Found {int} error{s|} in {int} file{s|} ({*})'
    rules:
      - drop: '{word}: note: See https://{word}{*}'
        omits: hints
    examples:
      - command: mypy bad.py
        captured: true
        input: |
          bad.py:1: error: Cannot find implementation or library stub for module named "nosuch"  [import-not-found]
          bad.py:1: note: See https://mypy.readthedocs.io/en/stable/running_mypy.html#missing-imports
          Found 1 error in 1 file (checked 1 source file)
        keep: ['bad.py:1: error: Cannot find', Found 1 error]
        gone: readthedocs

  - name: mypy-wrapped
    description: Joins the messages that `--pretty` wraps
    commands: [mypy, dmypy]
    detect: '^Found {int} error{s|} in {int} file{s|} ({*})'
    rules:
      - keep: '{*} [{[abcdefghijklmnopqrstuvwxyz-]}]'
      - rewrite: '^{place=word}: error: {start=*}'
        then: '^[{code=word}]'
        to: '{place}: error: {start}  [{code}]'
      - rewrite: '^{place=word}: error: {start=*}'
        then: '^{next=word}{rest=*}  [{code=word}]'
        to: '{place}: error: {start} {next}{rest}  [{code}]'
    examples:
      - command: mypy --strict --pretty bad.py
        input: |
          bad.py:1: error: Name "y" is not defined  [name-defined]
          bad.py:2: error: Function is missing a type annotation for one or more
          parameters  [no-untyped-def]
          bad.py:4: error: Incompatible return value type (got "int", expected "str")
          [return-value]
          Found 3 errors in 1 file (checked 1 source file)
        keep: ["[name-defined]\nbad.py:2", 'one or more parameters  [no-untyped-def]', '"str")  [return-value]']
        gone: "more\nparameters"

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
      - gather: '^{file=word}:{line=int}:{column=int}: {message=*}'
        under: '{message}'
        to: '{file}:{line}:{column}'
        as: finding
        least: 5
        unless: '^ {*}'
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

  - name: bandit
    description: Drops the start-up lines and the links under each finding
    commands: bandit
    detect: '>> Issue: [B{int}:{*}'
    rules:
      - drop: '^[main] INFO {profile|cli|running on} {*}'
        as: start-up line(s)
      - drop: 'More Info: https://{word}'
        omits: links
      - rewrite: '^ CWE: {id=word} (https://{word})'
        to: '   {id}'
        omits: links
    examples:
      - command: bandit -ll run.py
        captured: true
        input: |
          [main]	INFO	profile include tests: None
          [main]	INFO	profile exclude tests: None
          [main]	INFO	cli include tests: None
          [main]	INFO	cli exclude tests: None
          [main]	INFO	running on Python 3.11.7
          Run started:2026-12-31 23:17:17.296215+00:00

          Test results:
          >> Issue: [B602:subprocess_popen_with_shell_equals_true] subprocess call with shell=True identified, security issue.
             Severity: High   Confidence: High
             CWE: CWE-78 (https://cwe.mitre.org/data/definitions/78.html)
             More Info: https://bandit.readthedocs.io/en/1.9.4/plugins/b602_subprocess_popen_with_shell_equals_true.html
             Location: ./run.py:4:4
          3	def run(name):
          4	    subprocess.call(name, shell=True)
          5	    return 1

          --------------------------------------------------
        keep: [B602, 'Severity: High', CWE-78, './run.py:4:4']
        gone: [profile include, More Info]
