filters:
  - name: rspec
    description: Drops the matcher's standing notes and rows of passes
    commands: rspec
    detect: '^Finished in {*} (files took {*} to load)'
    rules:
      - drop: '(compared using {==|eql?})'
        omits: hints
      - drop: '^...{[.]}'
        as: progress line(s) with only passes
    examples:
      - command: rspec
        captured: true
        input: |
          .F

          Failures:

            1) Cart totals
               Failure/Error: it("totals") { expect(2).to eq(3) }

                 expected: 3
                      got: 2

                 (compared using ==)
               # ./spec/c_spec.rb:3:in `block (2 levels) in <top (required)>'

          Finished in 0.01302 seconds (files took 0.08004 seconds to load)
          2 examples, 1 failure

          Failed examples:

          rspec ./spec/c_spec.rb:3 # Cart totals
        keep: [Cart totals, 'expected: 3', 'c_spec.rb:3', '2 examples, 1 failure']
        gone: compared using

  - name: minitest
    description: Folds passing tests
    detect: '^Run options: {*}--seed {int}'
    opens: '^Run options: {*}--seed {int}'
    closes: '^{int} runs, {int} assertions, {*}'
    rules:
      - drop: '^{word}#{*} = {num} s = .'
        as: passing test(s)
        least: 10
    examples:
      - command: ruby t.rb -v
        captured: true
        input: |
          Run options: -v --seed 7876

          # Running:

          CartTest#test_removes = 0.00 s = .
          CartTest#test_adds = 0.00 s = .
          CartTest#test_totals = 0.00 s = F

          Finished in 0.000519s, 5778.6322 runs/s, 5778.6322 assertions/s.

            1) Failure:
          CartTest#test_totals [t.rb:5]:
          Expected: 3
            Actual: 2

          3 runs, 3 assertions, 1 failures, 0 errors, 0 skips
        keep: ['test_totals [t.rb:5]', '3 runs, 3 assertions, 1 failures']
        gone: test_adds

  - name: bundle
    description: Folds fetches and gems already there, and lists new ones on one line
    commands: [bundle install, bundle update, gem install]
    detect: ['^Bundle complete! {*}', '^Fetching gem metadata from {*}']
    unless: [-V, --verbose]
    rules:
      - drop: '^Using {word} {num}{*}'
        as: gem(s) already installed
      - drop: ['^Fetching {word} {num}{*}', '^Fetching gem metadata from {*}', '^Resolving dependencies{[.]}']
        as: progress line(s)
      - group: '^Installing {gem=word} {version=num}'
        under: 'Installing '
        to: '{gem} {version}'
    examples:
      - command: bundle install --local
        captured: true
        input: |
          Resolving dependencies...
          Using bundler 2.3.15
          Using diff-lcs 1.5.0
          Using rspec-support 3.12.0
          Using rspec-core 3.12.0
          Using rspec-expectations 3.12.1
          Using rspec-mocks 3.12.1
          Using rspec 3.12.0
          Bundle complete! 1 Gemfile dependency, 7 gems now installed.
          Use `bundle info [gemname]` to see where a bundled gem is installed.
        keep: Bundle complete! 1 Gemfile dependency, 7 gems now installed.
        gone: rspec-mocks

  - name: phpunit
    description: Folds passing tests, for PHPUnit and Pest
    commands: [phpunit, pest, php artisan test]
    detect: '^PHPUnit {num} by {*}'
    opens: '^PHPUnit {num} by {*}'
    closes: ['^OK ({int} test{*})', '^Tests: {int}, Assertions: {*}']
    rules:
      - use: ticked-tests
      - drop: '^{[.]} {int} / {int} ({_}{int}%)'
        as: progress line(s) with only passes
    examples:
      - command: phpunit --testdox CartTest.php
        captured: true
        input: |
          Cart
           ✔ Adds
           ✔ Removes
           ✘ Totals
             │
             │ Failed asserting that 2 is identical to 3.
             │
             │ /home/dev/rb/CartTest.php:5
             │

          Time: 00:00.011, Memory: 6.00 MB

          Summary of non-successful tests:

          Cart
           ✘ Totals
             │
             │ Failed asserting that 2 is identical to 3.
             │
             │ /home/dev/rb/CartTest.php:5
             │

          FAILURES!
          Tests: 3, Assertions: 3, Failures: 1.
        keep: [✘ Totals, Failed asserting that 2 is identical to 3, 'CartTest.php:5', 'Failures: 1']
        gone: Removes

  - name: composer
    description: Folds locking and downloads, and lists installed packages on one line
    commands: composer
    detect: ['^Loading composer repositories {*}', '^Installing dependencies from lock file{*}']
    unless: [-v, --verbose]
    rules:
      - drop: ['- Downloading {word} ({word})', '{int}/{int} [{[=>-]}] {int}%']
        as: progress line(s)
      - group: '- Installing {package=word} ({version=word}): Extracting archive'
        under: 'Installing (Extracting archive) '
        to: '{package} {version}'
      - group: '- Locking {package=word} ({version=word})'
        under: 'Locking '
        to: '{package} {version}'
      - drop: ['{int} package{s|} you are using {are|is} looking for funding.', 'Use the `composer fund` command {*}']
        omits: hints
    examples:
      - command: composer install
        captured: false
        input: |
          Installing dependencies from lock file (including require-dev)
            - Downloading example/money (4.5.0)
            - Installing example/money (4.5.0): Extracting archive
            - Installing example/clock (1.0.0): Extracting archive
          Generating autoload files
        keep: 'example/money 4.5.0, example/clock 1.0.0'
        gone: Downloading
