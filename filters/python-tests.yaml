filters:
  - name: pytest
    description: Folds passing tests, the header and the source above each failing line
    commands: [pytest, py.test]
    detect:
      - '={[=]} {test session starts|FAILURES|ERRORS|short test summary info|warnings summary} {[=]}'
      - '={[=]} {int} {passed|failed}{*} in {*} {[=]}'
      - '_ _ _ _ {[_ ]}'
      - '{word}::{*} PASSED [{_}{int}%]'
    unless: [--tb=long, --full-trace]
    opens: '^={[=]} test session starts {[=]}'
    closes: '^={[=]} {*} in {num}s{*} {[=]}'
    rules:
      - section: '^{[=]} test session starts {[=]}'
        until: ['', '^collect{ed|ing} {*}']
        rules:
          - drop:
              - '^{[=]} test session starts {[=]}'
              - '^platform {word} -- Python {*}'
              - '^{cachedir|rootdir|configfile|testpaths|plugins|asyncio|metadata|django|benchmark|base tempdir}: {*}'
              - '^{hypothesis profile|timeout:|timeout method:|timeout func_only:} {*}'
            omits: pytest's header
      - rewrite: '^collecting {*}collected {count=int} {items=*}'
        to: 'collected {count} {items}'
        omits: pytest's header
      - drop:
          - '^{word}::{word} PASSED [{_}{int}%]'
          - '^{word}::{word}[{*}] PASSED [{_}{int}%]'
          - '^{word}::{word} PASSED'
          - '^{word}::{word}[{*}] PASSED'
          - '^[gw{int}] [{_}{int}%] PASSED {*}'
        as: passing test(s)
        least: 10
      # A file's name stays if a failure is among the lines that go on from it.
      - drop: ['^{word} {[.]} [{_}{int}%]', '^{[.]} [{_}{int}%]']
        before: ['^{word}.{py|txt|rst|md} {*}', '', '^={*}', '^{int} passed{*}']
        as: progress line(s) with only passes
      - drop: '^{[.]} [{_}{int}%]'
        as: progress line(s) with only passes
      - drop: '^{word}.py::{word}'
        before: '^[gw{int}] [{*}'
        omits: start lines of tests
      - rewrite: '^===={[=]} {title=*} ===={[=]}'
        to: '=== {title} ==='
      - section: '^{[_]} {*} {[_]}'
        until: '^{[-=]} {*} {[-=]}'
        rules:
          - rewrite: '^____{[_]} {title=*} ____{[_]}'
            to: '___ {title} ___'
          - rewrite: '^_ _ _ {[_ ]}'
            to: '_ _ _'
          - drop: ''
            before: '^    {def|async def|@}{*}'
          # Agents edit a short test straight from this listing, so only a long one loses its start.
          - section: '^    {def|async def} {*}'
            until: '^E{*}'
            rules:
              - keep: '^    {def|async def} {*}'
              - drop: ['^    {*}', '']
                before: '^> {*}'
                spare: 2
                each: true
                as: line(s) of source
                least: 10
          - drop: ['^{int}', '^{int} {*}']
            before: '^{Expected|UNEXPECTED EXCEPTION}{*}'
            spare: 3
            each: true
            as: line(s) of the docstring
          - drop:
              - "^E {Use -v to get more diff|Use -v to get the full diff}"
              - '^Hint: make sure your test modules/packages have valid Python names.'
            omits: hints
          - drop: ['^self = <{word} object at 0x{hex}>', '^[gw{int}] {word} -- Python {*}']
            omits: addresses of self and worker names
      - rewrite: '^----{[-]} Captured {title=*} ----{[-]}'
        to: '--- Captured {title} ---'
      - drop: '^-- Docs: https://docs.pytest.org/{word}'
        omits: hints
    examples:
      - command: python -m pytest -v
        captured: true
        input: |
          ============================= test session starts ==============================
          platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0 -- /home/dev/.venv/bin/python
          cachedir: .pytest_cache
          rootdir: /home/dev/till
          plugins: anyio-4.17.0, platformdirs-4.16.0, xdist-3.9.0, cov-7.1.0
          collecting ... collected 5 items

          tests/test_till.py::test_tea[1] PASSED                                   [ 20%]
          tests/test_till.py::test_tea[2] PASSED                                   [ 40%]
          tests/test_till.py::test_cake FAILED                                     [ 60%]
          tests/test_till.py::test_list FAILED                                     [ 80%]
          tests/test_till.py::test_coupon SKIPPED (no coupons yet)                 [100%]

          =================================== FAILURES ===================================
          __________________________________ test_cake ___________________________________

              def test_cake():
                  basket = []
                  basket.append("cake")
                  name = basket[0]
                  print("asking for", name)
          >       assert price(name) == 300
                         ^^^^^^^^^^^

          tests/test_till.py:11:
          _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _

          name = 'cake'

              def price(name):
                  """The price in cents."""
                  prices = {"tea": 250}
                  name = name.strip()
                  name = name.lower()
                  assert name
          >       return prices[name]
                         ^^^^^^^^^^^^
          E       KeyError: 'cake'

          till.py:7: KeyError
          ----------------------------- Captured stdout call -----------------------------
          asking for cake
          __________________________________ test_list ___________________________________

              def test_list():
          >       assert [1, 2, 3] == [1, 2]
          E       assert [1, 2, 3] == [1, 2]
          E
          E         Left contains one more item: 3
          E
          E         Full diff: (-: missing in left side, +: extra in left side)
          E           [
          E               1,
          E               2,
          E         +     3,
          E           ]

          tests/test_till.py:13: AssertionError
          =========================== short test summary info ============================
          FAILED tests/test_till.py::test_cake - KeyError: 'cake'
          FAILED tests/test_till.py::test_list - assert [1, 2, 3] == [1, 2]
          ==================== 2 failed, 2 passed, 1 skipped in 0.11s ====================
        keep:
          - "def price(name):\n[… 3 lines of source]\n        name = name.lower()"
          - '>       return prices[name]'
          - "KeyError: 'cake'"
          - till.py:7
          - "\n--- Captured stdout call ---\nasking for cake"
          - SKIPPED (no coupons yet)
          - 2 failed, 2 passed, 1 skipped
        gone: ['test_tea[1]', cachedir, collecting, 'basket = []']
      - command: python -m pytest
        captured: true
        input: |
          ============================= test session starts ==============================
          platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
          rootdir: /home/dev/till
          plugins: anyio-4.17.0, platformdirs-4.16.0, xdist-3.9.0, cov-7.1.0
          collected 6 items / 1 error

          ==================================== ERRORS ====================================
          ______________________ ERROR collecting tests/test_pay.py ______________________
          ImportError while importing test module '/home/dev/till/tests/test_pay.py'.
          Hint: make sure your test modules/packages have valid Python names.
          Traceback:
          /home/dev/.pyenv/versions/3.11.7/lib/python3.11/importlib/__init__.py:126: in import_module
              return _bootstrap._gcd_import(name[level:], package, level)
                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          tests/test_pay.py:1: in <module>
              import missing_gateway
          E   ModuleNotFoundError: No module named 'missing_gateway'
          =========================== short test summary info ============================
          ERROR tests/test_pay.py
          !!!!!!!!!!!!!!!!!!!! Interrupted: 1 error during collection !!!!!!!!!!!!!!!!!!!!
          =============================== 1 error in 0.12s ===============================
        keep: ["No module named 'missing_gateway'", 'tests/test_pay.py:1', 1 error during collection]
        gone: plugins
      - command: python -m pytest -v -n 2 --tb=line
        captured: true
        input: |
          created: 2/2 workers
          2 workers [5 items]

          scheduling tests via LoadScheduling

          tests/test_till.py::test_tea[1]
          [gw0] [ 20%] PASSED tests/test_till.py::test_tea[1]
          tests/test_till.py::test_tea[2]
          tests/test_till.py::test_cake
          [gw1] [ 40%] FAILED tests/test_till.py::test_cake
          [gw0] [ 60%] PASSED tests/test_till.py::test_tea[2]
          tests/test_till.py::test_list
          tests/test_till.py::test_coupon
          [gw0] [ 80%] SKIPPED tests/test_till.py::test_coupon
          [gw1] [100%] FAILED tests/test_till.py::test_list
        keep: FAILED tests/test_till.py::test_list
        gone: test_tea

  - name: coverage
    description: Folds the fully covered files of a coverage.py or Istanbul table
    commands: [coverage report, c8, nyc, jest --coverage, vitest --coverage]
    detect: ['Name Stmts Miss {*}', 'File | % Stmts | % Branch {*}']
    opens: ['^Name Stmts Miss {*}']
    closes: '^TOTAL {int} {*}'
    rules:
      - drop: ['^{word}.py {int} 0 100%', '^{word}.py {int} 0 {int} 0 100%', '{word}.{word} | 100 | 100 | 100 | 100 |']
        as: fully covered file(s)
        least: 5
    examples:
      - command: python -m pytest --cov=. --tb=no
        captured: true
        input: |
          ================================ tests coverage ================================
          _______________ coverage: platform linux, python 3.11.7-final-0 ________________

          Name                 Stmts   Miss  Cover
          ----------------------------------------
          tests/test_ok.py         1      0   100%
          tests/test_till.py      15      0   100%
          till.py                  6      0   100%
          ----------------------------------------
          TOTAL                   22      0   100%
          =========================== short test summary info ============================
          FAILED tests/test_till.py::test_cake - KeyError: 'cake'
          FAILED tests/test_till.py::test_list - assert [1, 2, 3] == [1, 2]
          ==================== 2 failed, 3 passed, 1 skipped in 0.07s ====================
        keep: [TOTAL, 3 fully covered files]
        gone: tests/test_ok.py

  - name: unittest
    description: Folds passing tests, and Django's database set-up
    commands: unittest
    detect: ['^Ran {int} test{s|} in {num}s', '^test{word} ({word}) ... ok', '^Creating test database for alias {*}']
    opens: ['^test{word} ({word}) ... {*}', '^Creating test database for alias {*}']
    closes: '^Ran {int} test{s|} in {num}s'
    rules:
      - drop: '^{word} ({word}) ... ok'
        as: passing test(s)
        least: 10
      - drop: '^{word} ({word})'
        then: '{*} ... ok'
        as: passing test(s)
        least: 10
      - drop:
          - '^{Creating|Cloning|Destroying} test database for alias {*}...'
          - '^  Applying {word}... OK'
          - '^    Creating table {word}'
          - '^Importing application {word}'
        as: database set-up line(s)
    examples:
      - command: python -m unittest -v test_u
        captured: true
        input: |
          test_adds (test_u.Till.test_adds) ... ok
          test_doc (test_u.Till.test_doc)
          Rounds half up. ... ok
          test_prints (test_u.Till.test_prints) ... drawer open
          ok
          test_total (test_u.Till.test_total) ... FAIL

          ======================================================================
          FAIL: test_total (test_u.Till.test_total)
          ----------------------------------------------------------------------
          Traceback (most recent call last):
            File "/home/dev/till/test_u.py", line 7, in test_total
              def test_total(self): self.assertEqual(2, 3)
                                    ^^^^^^^^^^^^^^^^^^^^^^
          AssertionError: 2 != 3

          ----------------------------------------------------------------------
          Ran 4 tests in 0.001s

          FAILED (failures=1)
        keep: [2 passing tests, drawer open, 'FAIL: test_total', 'AssertionError: 2 != 3', FAILED (failures=1)]
        gone: [test_adds, Rounds half up]
