filters:
  - name: webpack
    description: Folds built modules and the resolver's trace under a missing module
    commands: webpack
    detect: ['^webpack {num} compiled {*}', "^Module not found: Error: Can't resolve {*}"]
    unless: [--stats, --stats-error-details, --verbose]
    opens: ['^asset {word} {num} {bytes|KiB|MiB}{*}', '^assets by {*}']
    closes: '^webpack {num} compiled {*}'
    rules:
      - use: sass-warnings
      - drop: "^resolve '{*}' in '{*}'"
        while:
          - '^ {using description file:|Field|aliased|Parsed request|looking for modules in|single file module} {*}'
          - '^ {no extension|as directory|resolve as module|single file module|Parsed request is a module}'
          - "^ {*} doesn't exist{ or is not a directory|}"
          - '^ {existing directory|Failed to alias|using path:|No description file found} {*}'
          - '^ .{word}'
        as: resolver trace(s)
      - keep: '{*} [{int} {error|warning}{*}'
      - drop:
          - '{*} {bytes|KiB|MiB} {*}[built]{*}'
          - '{runtime|cacheable|orphan|javascript|asset|json} modules {num} {bytes|KiB|MiB}{*}'
          - 'modules by {path|layer} {*}'
          - '+ {int} module{s|}'
        as: module line(s)
    examples:
      - command: webpack --mode production
        captured: true
        input: |
          assets by status 272 bytes [cached] 1 asset
          ./src/index.js 40 bytes [built] [code generated]
          ./src/cart.js 36 bytes [built] [code generated]

          ERROR[ERR_WEBPACK_MODULE_NOT_FOUND] in ./src/index.js 1:20-39
          Module not found: Error: Can't resolve './gone.js' in '/home/dev/shop/src'
          resolve './gone.js' in '/home/dev/shop/src'
            using description file: /home/dev/shop/package.json (relative path: ./src)
              Field 'browser' doesn't contain a valid alias configuration
              aliased from extension alias with mapping '.js' to '.js'
                using description file: /home/dev/shop/package.json (relative path: ./src/gone.js)
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js doesn't exist
              Failed to alias from extension alias with mapping '.js' to '.js' for './gone.js': undefined
              aliased from extension alias with mapping '.js' to '.ts'
                using description file: /home/dev/shop/package.json (relative path: ./src/gone.ts)
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.ts doesn't exist
              using description file: /home/dev/shop/package.json (relative path: ./src/gone.js)
                no extension
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js doesn't exist
                .ts
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js.ts doesn't exist
                .js
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js.js doesn't exist
                .json
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js.json doesn't exist
                .wasm
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js.wasm doesn't exist
                .html
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js.html doesn't exist
                .css
                  Field 'browser' doesn't contain a valid alias configuration
                  /home/dev/shop/src/gone.js.css doesn't exist
                as directory
                  /home/dev/shop/src/gone.js doesn't exist

          webpack 5.114.5 compiled with 1 error in 414 ms
        keep: ["Can't resolve './gone.js'", './src/index.js 1:20-39', compiled with 1 error]
        gone: [alias configuration, code generated]

  - name: vite
    description: Folds build steps, and at aggressive intensity the list of assets
    commands: vite build
    detect: '^vite v{num} building {*}'
    opens: '^vite v{num} building {*}'
    closes: '✓ built in {*}'
    rules:
      - use: sass-warnings
      - drop: ['^{transforming|rendering chunks|computing gzip size}...', '^transforming ({int}) {*}']
        as: progress line(s)
      - drop: '^{word} {num} kB{*}'
        as: emitted file(s)
        from: aggressive
      - rewrite: '^{path=word} {size=num} kB │ gzip: {*}'
        to: '{path} {size} kB'
        omits: gzip and map sizes
    examples:
      - command: vite build
        captured: true
        input: |
          vite v6.4.6 building for production...
          transforming...
          ✓ 3 modules transformed.
          rendering chunks...
          computing gzip size...
          dist/index.html                0.08 kB │ gzip: 0.09 kB
          dist/assets/index-Bzko_MCv.js  0.72 kB │ gzip: 0.40 kB
          ✓ built in 123ms
        keep: [3 modules transformed, dist/index.html 0.08 kB, built in]
        gone: [rendering chunks, 0.09 kB]

  - name: next
    description: Folds build steps and the telemetry notice
    commands: next build
    detect: '▲ Next.js {num}{*}'
    rules:
      - drop:
          - '{Creating an optimized production build|Collecting page data|Collecting build traces} ...'
          - '{Finalizing page optimization|Linting and checking validity of types} ...'
          - 'Generating static pages ({int}/{int}){*}'
        as: progress line(s)
      - drop:
          - 'Attention: Next.js now collects {*}'
          - "This information is used to shape Next.js' roadmap {*}"
          - "You can learn more, including how to opt-out {*}"
        omits: hints
    examples:
      - command: next build
        captured: true
        input: |2
             ▲ Next.js 15.5.31

             Linting and checking validity of types ...

             We detected TypeScript in your project and created a tsconfig.json file for you.
          Failed to compile.

          ./pages/index.tsx:2:9
          Type error: Type 'string' is not assignable to type 'number'.

            1 | export default function Page() {
          > 2 |   const n: number = "x";
              |         ^
            3 |   return n;
            4 | }
            5 |
          Next.js build worker exited with code: 1 and signal: null
        keep: [Failed to compile, './pages/index.tsx:2:9', '> 2 |']
        gone: Linting and checking

  - name: task-prefixes
    description: Lets other filters see past the name that a workspace or a task runner puts before each line
    commands: [npm, pnpm, yarn, bun, turbo, nx, lerna, mise, concurrently, make, just, task]
    detect: ['• Packages in scope: {*}', '{word} test: bun test v{*}']
    prefix:
      - '^{task=word}{:| }{test|build|lint|check|typecheck|check-types}:{word}:{ |}{line=*}'
      - '^{task=word}{:| }{test|build|lint|check|typecheck|check-types}:{ |}{line=*}'
      - '^[{task=test|build|lint|0|1|2|3|4|5|6|7|8|9}]{ |}{line=*}'
      - '^[{test|build|lint|check|typecheck|check-types}:{task=word}]{ |}{line=*}'
    examples:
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
        keep: ["@shop/tax test: (fail) tax is added", "Received: 110", "@shop/cart test:  12 pass"]

  - name: turbo
    description: Folds cache notices, and lets other filters see past each task's prefix
    commands: turbo
    detect: '• Packages in scope: {*}'
    rules:
      - drop: ['cache {hit,|miss,|bypass,} {*} {hex}', '• Remote caching {enabled|disabled}']
        as: cache notice(s)
    examples:
      - command: turbo run test --no-daemon --env-mode=loose
        captured: true
        input: |2
             • turbo 2.11.18
             • Packages in scope: cart
             • Running test in 1 package
             • Remote caching disabled

          cart:test: cache miss, executing 2725cb7259fc8dd9
          cart:test:
          cart:test: > test
          cart:test: > mocha m.js
          cart:test:
          cart:test:
          cart:test:
          cart:test:   cart
          cart:test:     ✔ adds
          cart:test:     ✔ removes
          cart:test:     1) totals
          cart:test:
          cart:test:
          cart:test:   2 passing (14ms)
          cart:test:   1 failing
          cart:test:
          cart:test:   1) cart
          cart:test:        totals:
          cart:test:
          cart:test:       AssertionError [ERR_ASSERTION]: 2 == 3
          cart:test:       + expected - actual
          cart:test: npm error location /home/dev/mono/p/cart
          cart:test: npm error command failed
          cart:test: npm error command sh -c mocha m.js
          cart#test:  ERROR  command (/home/dev/mono/p/cart) /usr/bin/npm run test exited (1)

           Tasks:    0 successful, 1 total
          Cached:    0 cached, 1 total
            Time:    897ms
          Failed:    cart#test

           ERROR  run failed: command  exited (1)
        keep: ['cart:test:   1 failing', 2 == 3, '0 successful, 1 total']
        gone: [cache miss, removes]

  - name: nx
    description: Folds tasks that came from the cache
    commands: nx
    detect: 'NX Running target{*}'
    rules:
      - drop: '✔ nx run {word}{*}'
        as: successful task(s)
      - drop: 'Nx read the output from the cache instead of running {*}'
        as: cache notice(s)
    examples:
      - command: npx nx run-many -t build
        captured: false
        input: |2
           NX   Running target build for 2 projects:
             ✔  nx run cart:build  [local cache]
             ✖  nx run web:build
           NX   Ran target build for 2 projects (3s)
        keep: nx run web:build
        gone: cart:build

  - name: sass
    description: Says a deprecation once, with all of its places
    commands: sass
    rules:
      - use: sass-warnings
    examples:
      - command: sass --verbose a.scss a.css
        captured: true
        input: |
          DEPRECATION WARNING [global-builtin]: Global built-in functions are deprecated and will be removed in Dart Sass 3.0.0.
          Use color.adjust instead.

          More info and automated migrator: https://sass-lang.com/d/import

            ╷
          1 │ .c0 { color: darken(red, 10%); width: (10px/2); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 1:14  root stylesheet

          DEPRECATION WARNING [color-functions]: darken() is deprecated. Suggestions:

          color.scale($color, $lightness: -20%)
          color.adjust($color, $lightness: -10%)

          More info: https://sass-lang.com/d/color-functions

            ╷
          1 │ .c0 { color: darken(red, 10%); width: (10px/2); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 1:14  root stylesheet

          DEPRECATION WARNING [slash-div]: Using / for division outside of calc() is deprecated and will be removed in Dart Sass 2.0.0.

          Recommendation: math.div(10px, 2) or calc(10px / 2)

          More info and automated migrator: https://sass-lang.com/d/slash-div

            ╷
          1 │ .c0 { color: darken(red, 10%); width: (10px/2); }
            │                                        ^^^^^^
            ╵
              a.scss 1:40  root stylesheet

          DEPRECATION WARNING [global-builtin]: Global built-in functions are deprecated and will be removed in Dart Sass 3.0.0.
          Use color.adjust instead.

          More info and automated migrator: https://sass-lang.com/d/import

            ╷
          2 │ .c1 { color: darken(red, 20%); width: (10px/3); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 2:14  root stylesheet

          DEPRECATION WARNING [color-functions]: darken() is deprecated. Suggestions:

          color.scale($color, $lightness: -40%)
          color.adjust($color, $lightness: -20%)

          More info: https://sass-lang.com/d/color-functions

            ╷
          2 │ .c1 { color: darken(red, 20%); width: (10px/3); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 2:14  root stylesheet

          DEPRECATION WARNING [slash-div]: Using / for division outside of calc() is deprecated and will be removed in Dart Sass 2.0.0.

          Recommendation: math.div(10px, 3) or calc(10px / 3)

          More info and automated migrator: https://sass-lang.com/d/slash-div

            ╷
          2 │ .c1 { color: darken(red, 20%); width: (10px/3); }
            │                                        ^^^^^^
            ╵
              a.scss 2:40  root stylesheet

          DEPRECATION WARNING [global-builtin]: Global built-in functions are deprecated and will be removed in Dart Sass 3.0.0.
          Use color.adjust instead.

          More info and automated migrator: https://sass-lang.com/d/import

            ╷
          3 │ .c2 { color: darken(red, 30%); width: (10px/4); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 3:14  root stylesheet

          DEPRECATION WARNING [color-functions]: darken() is deprecated. Suggestions:

          color.scale($color, $lightness: -60%)
          color.adjust($color, $lightness: -30%)

          More info: https://sass-lang.com/d/color-functions

            ╷
          3 │ .c2 { color: darken(red, 30%); width: (10px/4); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 3:14  root stylesheet

          DEPRECATION WARNING [slash-div]: Using / for division outside of calc() is deprecated and will be removed in Dart Sass 2.0.0.

          Recommendation: math.div(10px, 4) or calc(10px / 4)

          More info and automated migrator: https://sass-lang.com/d/slash-div

            ╷
          3 │ .c2 { color: darken(red, 30%); width: (10px/4); }
            │                                        ^^^^^^
            ╵
              a.scss 3:40  root stylesheet

          DEPRECATION WARNING [global-builtin]: Global built-in functions are deprecated and will be removed in Dart Sass 3.0.0.
          Use color.adjust instead.

          More info and automated migrator: https://sass-lang.com/d/import

            ╷
          4 │ .c3 { color: darken(red, 40%); width: (10px/5); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 4:14  root stylesheet

          DEPRECATION WARNING [color-functions]: darken() is deprecated. Suggestions:

          color.scale($color, $lightness: -80%)
          color.adjust($color, $lightness: -40%)

          More info: https://sass-lang.com/d/color-functions

            ╷
          4 │ .c3 { color: darken(red, 40%); width: (10px/5); }
            │              ^^^^^^^^^^^^^^^^
            ╵
              a.scss 4:14  root stylesheet

          DEPRECATION WARNING [slash-div]: Using / for division outside of calc() is deprecated and will be removed in Dart Sass 2.0.0.

          Recommendation: math.div(10px, 5) or calc(10px / 5)

          More info and automated migrator: https://sass-lang.com/d/slash-div

            ╷
          4 │ .c3 { color: darken(red, 40%); width: (10px/5); }
            │                                        ^^^^^^
            ╵
              a.scss 4:40  root stylesheet
        keep: ["a.scss 1:", "the same warning 3 more times"]
        gone: ["3 │ .c2"]
