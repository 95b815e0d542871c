filters:
  - name: maven
    description: Folds downloads, plugin steps, passing test classes and the standing advice under an error
    commands: [mvn, mvnw]
    detect: ['[INFO] Scanning for projects...', '[INFO] BUILD {SUCCESS|FAILURE}', '[INFO] Tests run: {*}']
    unless: [-X, --debug]
    opens: '[INFO] Scanning for projects...'
    closes: ['[INFO] BUILD {SUCCESS|FAILURE}']
    rules:
      - gather: '[WARNING] {file=word}.java:[{place=word}] {message=*}'
        unless: '^ {*}'
        under: '{message}'
        to: '{file}.java:[{place}]'
        as: warning
        least: 4
      - fold: '^ at {*}'
        while: '^ at {java.base/|org.junit.|org.apache.maven.}{*}'
        as: frame(s) in the JDK, JUnit or Maven
        each: true
        least: 3
      - drop:
          - '{[INFO] |}{Downloading|Downloaded} from {word} {*}'
          - 'Progress ({int}): {*}'
        as: download line(s)
      - drop: '[INFO] Running {word}'
        then: '[INFO] Tests run: {int}, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: {*}'
        as: passing test class run(s)
      - drop:
          - '[{INFO|ERROR|WARNING}]'
          - '[INFO] {[-]}'
          - '[INFO] {[-]}{<|[} {word} {>|]}{[-]}'
          - '[INFO] {Scanning for projects...|T E S T S|Results:}'
          - '[INFO] {Copying|skip non existing resourceDirectory|Nothing to compile|Changes detected|Finished at:} {*}'
          - "[INFO] Using {'UTF-8' encoding|auto detected provider} {*}"
          - '[INFO] Recompiling the module because {*}'
          - '[INFO] --- {*} @ {word} ---'
        omits: plugin steps
      - drop:
          - '[ERROR] {To see the full stack trace|Re-run Maven using the -X switch|For more information about the} {*}'
          - '[ERROR] [Help {int}] http{word}'
          - '[ERROR] Please refer to dump files (if any exist) {*}'
        omits: hints
    examples:
      - command: mvn -B -o nonsense
        captured: true
        input: |
          [INFO] Scanning for projects...
          [INFO]
          [INFO] --------------------------< com.example:till >--------------------------
          [INFO] Building till 1.0
          [INFO] --------------------------------[ jar ]---------------------------------
          [INFO] ------------------------------------------------------------------------
          [INFO] BUILD FAILURE
          [INFO] ------------------------------------------------------------------------
          [INFO] Total time:  0.143 s
          [INFO] Finished at: 2026-12-31T22:56:10Z
          [INFO] ------------------------------------------------------------------------
          [ERROR] Unknown lifecycle phase "nonsense". You must specify a valid lifecycle phase or a goal in the format <plugin-prefix>:<goal> or <plugin-group-id>:<plugin-artifact-id>[:<plugin-version>]:<goal>. Available lifecycle phases are: validate, initialize, generate-sources, process-sources, generate-resources, process-resources, compile, process-classes, generate-test-sources, process-test-sources, generate-test-resources, process-test-resources, test-compile, process-test-classes, test, prepare-package, package, pre-integration-test, integration-test, post-integration-test, verify, install, deploy, pre-clean, clean, post-clean, pre-site, site, post-site, site-deploy. -> [Help 1]
          [ERROR]
          [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
          [ERROR] Re-run Maven using the -X switch to enable full debug logging.
          [ERROR]
          [ERROR] For more information about the errors and possible solutions, please read the following articles:
          [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/LifecyclePhaseNotFoundException
        keep: [BUILD FAILURE, Unknown lifecycle phase "nonsense"]
        gone: [Re-run Maven, Scanning for projects]
      - command: mvn test
        captured: false
        input: |
          [INFO] Running com.example.CartTest
          [INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.04 s -- in com.example.CartTest
          [INFO] Running com.example.TaxTest
          [ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.01 s <<< FAILURE! -- in com.example.TaxTest
          [ERROR]   TaxTest.rounds:14 expected: <3> but was: <2>
          [ERROR] Tests run: 6, Failures: 1, Errors: 0, Skipped: 0
        keep: ['TaxTest.rounds:14', 'Tests run: 6, Failures: 1']
        gone: CartTest

  - name: gradle
    description: Folds tasks that printed nothing, passing tests and the standing advice under a failure
    commands: [gradle, gradlew]
    detect: ['^> Task :{*}', '^BUILD {SUCCESSFUL|FAILED} in {*}']
    unless: [-i, --info, -d, --debug, -m, --dry-run, --console=verbose]
    opens: '^> Task :{*}'
    closes: '^BUILD {SUCCESSFUL|FAILED} in {*}'
    rules:
      - use: javac-warnings
      - drop: '^> Task {word} {UP-TO-DATE|NO-SOURCE|SKIPPED|FROM-CACHE}'
        as: task(s) with nothing to do
      - drop: '^> Task {word}'
        before: ['^> Task {*}', '']
        as: task(s) that printed nothing
      - drop: '^{word} > {*} PASSED'
        as: passing test(s)
        least: 10
      - drop:
          - '^* Get more help at {*}'
          - '{> |}{Run with --stacktrace|Run with --info|Run with --scan|Get more help at} {*}'
          - "^You can use '--warning-mode all' {*}"
          - '^{To honour the JVM settings for this build|Daemon will be stopped at the end of|Starting a Gradle Daemon}{*}'
          - '^For more on this, please refer to {*}'
        omits: hints
      - drop: '^* Try:'
        before: '{> |}Run with --{*}'
        omits: hints
      - drop: '^Download{ing|} https://{word}{*}'
        as: download line(s)
    examples:
      - command: gradle --no-daemon --offline --console=plain test
        captured: true
        input: |
          > Task :compileJava
          > Task :processResources NO-SOURCE
          > Task :classes

          > Task :compileTestJava FAILED
          /home/dev/gr/src/test/java/CartTest.java:1: error: incompatible types: String cannot be converted to int
          class CartTest { int n = "x"; }
                                   ^
          1 error

          [Incubating] Problems report is available at: file:///home/dev/gr/build/reports/problems/problems-report.html

          FAILURE: Build failed with an exception.

          * What went wrong:
          Execution failed for task ':compileTestJava'.
          > Compilation failed; see the compiler output below.
            /home/dev/gr/src/test/java/CartTest.java:1: error: incompatible types: String cannot be converted to int
            class CartTest { int n = "x"; }
                                     ^
            1 error

          * Try:
          > Check your code and dependencies to fix the compilation error(s)
          > Run with --scan to get full insights from a Build Scan (powered by Develocity).

          BUILD FAILED in 55s
          2 actionable tasks: 2 executed
        keep: [':compileTestJava FAILED', 'CartTest.java:1: error', What went wrong, BUILD FAILED]
        gone: [NO-SOURCE, --scan]
      - command: ./gradlew test
        captured: false
        input: |
          > Task :compileJava UP-TO-DATE
          > Task :compileTestJava
          > Task :test FAILED

          CartTest > adds() PASSED

          CartTest > totals() FAILED
              org.opentest4j.AssertionFailedError at CartTest.java:14

          * Try:
          > Run with --scan to get full insights.

          BUILD FAILED in 3s
        keep: [':test FAILED', totals() FAILED, 'CartTest.java:14', BUILD FAILED]
        gone: [compileJava, adds(), --scan]

  - name: javac
    description: Joins a missing symbol to its place
    commands: javac
    detect: '{word}.java:{int}: error: cannot find symbol'
    rules:
      - use: javac-warnings
      - rewrite: '^ symbol: {symbol=*}'
        then: '^ location: {location=*}'
        to: ' symbol: {symbol}; location: {location}'
    examples:
      - command: javac A.java
        captured: true
        input: |
          A.java:1: error: cannot find symbol
          class A { void f() { foo(); int x = "s"; } }
                               ^
            symbol:   method foo()
            location: class A
          A.java:1: error: incompatible types: String cannot be converted to int
          class A { void f() { foo(); int x = "s"; } }
                                              ^
          2 errors
        keep: ['A.java:1: error: cannot find symbol', 'symbol: method foo(); location: class A', 2 errors]
        gone: 'symbol:   method'
      - command: javac Old.java
        captured: true
        input: |
          Old.java:2: warning: [removal] Integer(int) in Integer has been deprecated and marked for removal
            Object n0 = new Integer(0);
                        ^
          Old.java:3: warning: [removal] Integer(int) in Integer has been deprecated and marked for removal
            Object n1 = new Integer(1);
                        ^
          Old.java:4: warning: [removal] Integer(int) in Integer has been deprecated and marked for removal
            Object n2 = new Integer(2);
                        ^
          Old.java:5: warning: [removal] Integer(int) in Integer has been deprecated and marked for removal
            Object n3 = new Integer(3);
                        ^
          Old.java:6: warning: [removal] Integer(int) in Integer has been deprecated and marked for removal
            Object n4 = new Integer(4);
                        ^
          5 warnings
        keep: ["new Integer(0)", "at Old.java:3, Old.java:4, Old.java:5, Old.java:6", "5 warnings"]
        gone: ["new Integer(3)"]

  - name: sbt
    description: Folds project loading and downloads
    commands: sbt
    detect: '[info] welcome to sbt {*}'
    rules:
      - drop:
          - '[info] {welcome to sbt|loading settings|loading project|loading global|set current project} {*}'
          - '[info] {Resolving|Fetching|Fetched|downloading} {*}'
          - '[info] done compiling'
        as: progress line(s)
    examples:
      - command: sbt compile
        captured: false
        input: |
          [info] welcome to sbt 1.10.2 (Java 17.0.15)
          [info] loading project definition from /home/dev/till/project
          [error] /home/dev/till/src/main/scala/Cart.scala:9:5: not found: value total
          [error] one error found
        keep: 'Cart.scala:9:5'
        gone: loading project

  - name: dotnet
    description: Folds restores, banners and passing tests, and drops the project path after each diagnostic
    commands: [dotnet, msbuild]
    detect: ['Determining projects to restore...', '^Starting test execution, please wait...']
    rules:
      - drop:
          - '{Determining projects to restore...|All projects are up-to-date for restore.}'
          - 'Restored {*}proj (in {*}).'
          - '{MSBuild version|VSTest version|Microsoft (R)|Copyright (c) Microsoft|Copyright (C) Microsoft} {*}'
          - 'Starting test execution, please wait...'
          - 'A total of {int} test files matched the specified pattern.'
          - '[xUnit.net {word}] {Discovering|Discovered|Starting|Finished}: {word}'
        as: progress line(s)
      - drop: '^  Passed {*} [{*}s]'
        as: passing test(s)
        least: 10
      - rewrite: '{place=*}): {level=error|warning} {message=*} [{*}proj]'
        to: '{place}): {level} {message}'
        omits: project paths
    examples:
      - command: dotnet build --disable-build-servers
        captured: true
        input: |2
            Determining projects to restore...
            Restored /home/dev/Till/Till.csproj (in 1.23 sec).
          /home/dev/Till/Class1.cs(1,46): error CS0029: Cannot implicitly convert type 'string' to 'int' [/home/dev/Till/Till.csproj]
          /home/dev/Till/Class1.cs(1,32): warning CS0168: The variable 'spare' is declared but never used [/home/dev/Till/Till.csproj]

          Build FAILED.

          /home/dev/Till/Class1.cs(1,32): warning CS0168: The variable 'spare' is declared but never used [/home/dev/Till/Till.csproj]
          /home/dev/Till/Class1.cs(1,46): error CS0029: Cannot implicitly convert type 'string' to 'int' [/home/dev/Till/Till.csproj]
              1 Warning(s)
              1 Error(s)

          Time Elapsed 00:00:31.68
        keep: ['Class1.cs(1,46): error CS0029', Build FAILED, 1 Error(s)]
        gone: [Till.csproj, Determining]
      - command: dotnet test
        captured: false
        input: |2
            Determining projects to restore...
          /home/dev/Till/Cart.cs(9,13): warning CS0168: The variable 'e' is declared but never used [/home/dev/Till/Till.csproj]
            Passed CartTests.Adds [2 ms]
            Failed CartTests.Totals [4 ms]
          Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms
        keep: ['Cart.cs(9,13): warning CS0168', Failed CartTests.Totals, 'Total:     2']
        gone: [Till.csproj, CartTests.Adds]
