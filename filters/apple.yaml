filters:
  - name: swift
    description: Folds the build steps and passing tests of SwiftPM and XCTest
    commands: [swift build, swift test]
    detect: ["^Test Case '{*}' {passed|started}{*}", '^Building for {debugging|production}...']
    unless: [-v, --verbose]
    rules:
      - drop: ['^[{int}/{int}] {Compiling|Emitting|Write|Linking} {*}', '^{Fetching|Fetched|Computing|Computed} {*}http{*}']
        spare: 1
        as: build step(s)
      - drop: "^Test Case '{*}' started{*}"
        then: "^Test Case '{*}' passed ({*}"
        as: passing test(s)
        least: 10
      - drop: "^Test Suite '{*}' started at {*}"
        omits: suite headings
    examples:
      - command: swift test
        captured: false
        input: |
          Test Suite 'CartTests' started at 2026-03-02 10:15:04.120
          Test Case 'CartTests.testAdds' started at 2026-03-02 10:15:04.120
          Test Case 'CartTests.testAdds' passed (0.001 seconds)
          Test Case 'CartTests.testTotals' started at 2026-03-02 10:15:04.121
          CartTests.swift:9: error: CartTests.testTotals : XCTAssertEqual failed: ("2") is not equal to ("3")
          Test Case 'CartTests.testTotals' failed (0.002 seconds)
        keep: ['CartTests.swift:9', "testTotals' failed"]
        gone: testAdds

  - name: xcodebuild
    description: Folds build steps with the commands under them
    commands: xcodebuild
    detect: '** {BUILD|TEST|ARCHIVE} {SUCCEEDED|FAILED} **'
    unless: [-verbose, -dry-run]
    rules:
      - keep: '{*}{error|warning|note}: {*}'
      - drop: "^{word} {*} (in target '{*}' from project '{*}')"
        while: ['^    {cd|export} {*}', '^    {builtin-|/Applications/Xcode|/usr/bin/|/bin/|write-file }{*}']
        as: build step(s)
    examples:
      - command: xcodebuild -scheme Till
        captured: false
        input: |
          SwiftCompile normal arm64 /home/dev/Till/Cart.swift (in target 'Till' from project 'Till')
              cd /home/dev/Till
              builtin-swiftTaskExecution -- swift-frontend -c Cart.swift
          /home/dev/Till/Cart.swift:9:5: error: cannot find 'total' in scope
          warning: no signing identity (in target 'Till' from project 'Till')
          ** BUILD FAILED **
        keep: ["cannot find 'total'", no signing identity, BUILD FAILED]
        gone: swift-frontend
