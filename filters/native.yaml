filters:
  - name: make
    description: Folds compiler commands and the comings and goings of sub-makes
    commands: [make, gmake]
    detect: ['^make[{int}]: {*}', '^make: {*}', '^gcc {*} -c {*}', '^cc {*} -c {*}', '^g++ {*} -c {*}']
    unless: [-n, --dry-run, --just-print, V=1, VERBOSE=1]
    rules:
      # Paths in a message are relative to the directory last entered.
      - drop: '{g|}make{*}: {Entering|Leaving} directory {*}'
        before: '{g|}make{*}: {Entering|Leaving|Nothing} {*}'
        omits: change(s) of directory
      - drop: "{g|}make[{int}]: Nothing to be done for {*}"
        as: idle sub-make(s)
      - use: compiler-commands
      - drop: '^  {CC|CXX|CCLD|CXXLD|AR|LD|AS|GEN} {word}'
        spare: 1
        as: build step(s)
    examples:
      - command: make -w
        captured: true
        input: |
          make: Entering directory '/home/dev/ring'
          cc -Wall -O2   -c -o a.o a.c
          cc -Wall -O2   -c -o b.o b.c
          cc -Wall -O2   -c -o main.o main.c
          main.c: In function ‘main’:
          main.c:1:35: warning: unused variable ‘spare’ [-Wunused-variable]
              1 | int put(void); int main(void){int spare; return put();}
                |                                   ^~~~~
          cc -o ring a.o b.o main.o
          /usr/bin/ld: main.o: in function `main':
          main.c:(.text.startup+0x1): undefined reference to `put'
          collect2: error: ld returned 1 exit status
          make: *** [Makefile:3: ring] Error 1
          make: Leaving directory '/home/dev/ring'
        keep: [-o main.o main.c, unused variable, "undefined reference to `put'", Error 1]
        gone: -o a.o a.c

  - name: configure
    description: Folds the checks of an Autoconf script
    detect: '^checking {for|whether} {*}... {*}'
    rules:
      - drop: '^checking {*}... {(cached) |}yes'
        as: check(s) that said yes
      - drop: '^config.status: {creating|executing} {*}'
        spare: 1
        as: build step(s)
    examples:
      - command: ./configure
        captured: false
        input: |
          checking for stdio.h... yes
          checking whether the C compiler works... yes
          checking for zlib.h... no
          configure: error: zlib is required
        keep: [zlib.h... no, zlib is required]
        gone: stdio.h

  - name: gcc
    description: Drops standing notes of GCC and Clang, and at aggressive intensity the chains of includes
    commands: [gcc, g++, cc, c++, clang, clang++]
    detect: '^In file included from {word}'
    rules:
      - drop: '{word}: note: each undeclared identifier is reported only once for each function it appears in'
        omits: hints
      - drop: '^ from {word}:{int}{,|:}'
        spare: 1
        as: intermediate include(s)
        from: aggressive
    examples:
      - command: gcc -Wall -c e.c
        captured: true
        input: |
          e.c: In function ‘f’:
          e.c:3:10: error: ‘b’ undeclared (first use in this function)
              3 |   return b;
                |          ^
          e.c:3:10: note: each undeclared identifier is reported only once for each function it appears in
          e.c:2:7: warning: unused variable ‘spare’ [-Wunused-variable]
              2 |   int spare;
                |       ^~~~~
          e.c:4:1: warning: control reaches end of non-void function [-Wreturn-type]
              4 | }
                | ^
        keep: ['e.c:3:10: error', unused variable]
        gone: reported only once

  - name: cmake
    description: Folds compiler probes, successful checks and build steps, under Make or Ninja
    commands: [cmake, ninja, meson compile]
    detect:
      - '-- {Detecting|Configuring|Performing Test} {*}'
      - '[{_}{int}%] {Building|Built} {*}'
      - '[{int}/{int}] {Building|Compiling} {*}'
    rules:
      - drop:
          - '-- Detecting {word} {compiler ABI info|compile features}{ - done|}'
          - '-- Check for working {word} compiler: {word}{ - skipped| - works| -- works|}'
          - '-- {Looking for|Performing Test} {*} - {found|Success}'
          - '-- Check size of {*} - done'
        as: probe line(s)
      - drop: '-- {Looking for|Performing Test|Check size of} {word}'
        before: '-- {Looking for|Performing Test|Check size of} {word} - {*}'
        as: probe line(s)
      - drop: '-- {Installing|Up-to-date}: {*}'
        spare: 1
        as: installed file(s)
      - use: cmake-steps
    examples:
      - command: cmake -B build
        captured: true
        input: |
          -- The C compiler identification is GNU 12.2.0
          -- Detecting C compiler ABI info
          -- Detecting C compiler ABI info - done
          -- Check for working C compiler: /usr/bin/cc - skipped
          -- Detecting C compile features
          -- Detecting C compile features - done
          -- Looking for strlcpy
          -- Looking for strlcpy - not found
          -- Configuring done (0.3s)
          -- Generating done (0.0s)
          -- Build files have been written to: /home/dev/ring/build
        keep: [GNU 12.2.0, strlcpy - not found, Build files have been written]
        gone: ABI info
      - command: cmake --build build -t parts ring
        captured: true
        input: |
          [ 33%] Building C object CMakeFiles/parts.dir/a.c.o
          [ 66%] Building C object CMakeFiles/parts.dir/b.c.o
          [100%] Linking C static library libparts.a
          [100%] Built target parts
          [ 50%] Building C object CMakeFiles/ring.dir/main.c.o
          [100%] Linking C executable ring
          /usr/bin/ld: CMakeFiles/ring.dir/main.c.o: in function `main':
          main.c:(.text+0x5): undefined reference to `put'
          collect2: error: ld returned 1 exit status
          gmake[3]: *** [CMakeFiles/ring.dir/build.make:100: ring] Error 1
          gmake[2]: *** [CMakeFiles/Makefile2:122: CMakeFiles/ring.dir/all] Error 2
          gmake[1]: *** [CMakeFiles/Makefile2:129: CMakeFiles/ring.dir/rule] Error 2
          gmake: *** [Makefile:147: ring] Error 2
        keep: [Linking C executable ring, "undefined reference to `put'", Error 1]
        gone: a.c.o
      - command: ninja -C nb
        captured: true
        input: |
          ninja: Entering directory `nb'
          [1/5] Building C object CMakeFiles/parts.dir/b.c.o
          [2/5] Building C object CMakeFiles/parts.dir/a.c.o
          [3/5] Building C object CMakeFiles/ring.dir/main.c.o
          [4/5] Linking C executable ring
          FAILED: [code=1] ring
          : && /usr/bin/cc   CMakeFiles/ring.dir/main.c.o -o ring   && :
          /usr/bin/ld: CMakeFiles/ring.dir/main.c.o: in function `main':
          main.c:(.text+0x5): undefined reference to `put'
          collect2: error: ld returned 1 exit status
          [5/5] Linking C static library libparts.a
          ninja: build stopped: subcommand failed.
        keep: ['FAILED: [code=1] ring', build stopped]
        gone: b.c.o

  - name: ctest
    description: Folds passing tests
    commands: ctest
    detect: ['^Test project {*}', 'Start {int}: {word}']
    rules:
      - drop: '{int}/{int} Test #{int}: {*} Passed {num} sec'
        as: passing test(s)
      - drop: 'Start {int}: {*}'
        before: '{int}/{int} Test #{*}'
        omits: start lines of tests
    examples:
      - command: ctest --test-dir build
        captured: true
        input: |
          Test project /home/dev/ring/build
              Start 1: wraps
          1/3 Test #1: wraps ............................   Passed    0.00 sec
              Start 2: drains
          2/3 Test #2: drains ...........................   Passed    0.00 sec
              Start 3: overflows
          3/3 Test #3: overflows ........................***Failed    0.00 sec

          67% tests passed, 1 tests failed out of 3

          Total Test time (real) =   0.01 sec

          The following tests FAILED:
          	  3 - overflows (Failed)
          Errors while running CTest
          Output from these tests are in: /home/dev/ring/build/Testing/Temporary/LastTest.log
          Use "--rerun-failed --output-on-failure" to re-run the failed cases verbosely.
        keep: ['***Failed', 1 tests failed out of 3, 3 - overflows (Failed)]
        gone: wraps

  - name: gtest
    description: Folds GoogleTest's passing tests
    detect: '[ RUN ] {word}'
    rules:
      - drop: '[ RUN ] {word}'
        then: '[ OK ] {word} ({int} ms)'
        as: passing test(s)
      - drop: '[----------] {int} test{s|} from {*}'
        omits: suite headings
    examples:
      - command: ./build/ring_test
        captured: false
        input: |
          [----------] 2 tests from Ring
          [ RUN      ] Ring.Wraps
          [       OK ] Ring.Wraps (0 ms)
          [ RUN      ] Ring.Drains
          ring_test.cc:14: Failure
          [  FAILED  ] Ring.Drains (0 ms)
          [  PASSED  ] 1 test.
        keep: ['ring_test.cc:14', '[  FAILED  ] Ring.Drains']
        gone: Ring.Wraps

  - name: sanitizer
    description: Folds AddressSanitizer's legend and the shadow bytes away from the fault
    detect: '^Shadow bytes around the buggy address:'
    rules:
      - drop: '^  0x{hex}: {[0123456789abcdef ]}'
        omits: other shadow bytes
      - drop: '^Shadow byte legend {*}'
        while: '^  {*}: {[0123456789abcdef ]}'
        omits: the legend
    examples:
      - command: ./asan
        captured: true
        input: |
          =================================================================
          ==27757==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x602000000014 at pc 0x55d90e7441bb bp 0x7ffccbac9890 sp 0x7ffccbac9888
          WRITE of size 1 at 0x602000000014 thread T0
              #0 0x55d90e7441ba in main /home/dev/ring/o.c:2
              #1 0x7f0062a45249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
              #2 0x7f0062a45304 in __libc_start_main_impl ../csu/libc-start.c:360
              #3 0x55d90e7440a0 in _start (/home/dev/ring/asan+0x10a0)

          0x602000000014 is located 0 bytes to the right of 4-byte region [0x602000000010,0x602000000014)
          allocated by thread T0 here:
              #0 0x7f0062cb89cf in __interceptor_malloc ../../../../src/libsanitizer/asan/asan_malloc_linux.cpp:69
              #1 0x55d90e74417a in main /home/dev/ring/o.c:2
              #2 0x7f0062a45249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58

          SUMMARY: AddressSanitizer: heap-buffer-overflow /home/dev/ring/o.c:2 in main
          Shadow bytes around the buggy address:
            0x0c047fff7fb0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            0x0c047fff7fc0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            0x0c047fff7fd0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            0x0c047fff7fe0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
            0x0c047fff7ff0: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
          =>0x0c047fff8000: fa fa[04]fa fa fa fa fa fa fa fa fa fa fa fa fa
            0x0c047fff8010: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
            0x0c047fff8020: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
            0x0c047fff8030: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
            0x0c047fff8040: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
            0x0c047fff8050: fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa fa
          Shadow byte legend (one shadow byte represents 8 application bytes):
            Addressable:           00
            Partially addressable: 01 02 03 04 05 06 07
            Heap left redzone:       fa
            Freed heap region:       fd
            Stack left redzone:      f1
            Stack mid redzone:       f2
            Stack right redzone:     f3
            Stack after return:      f5
            Stack use after scope:   f8
            Global redzone:          f9
            Global init order:       f6
            Poisoned by user:        f7
            Container overflow:      fc
            Array cookie:            ac
            Intra object redzone:    bb
            ASan internal:           fe
            Left alloca redzone:     ca
            Right alloca redzone:    cb
          ==27757==ABORTING
        keep: [heap-buffer-overflow, WRITE of size 1, 'o.c:2', '=>0x']
        gone: Heap left redzone

  - name: valgrind
    description: Drops the banner and the empty lines
    commands: valgrind
    detect: '=={int}== Memcheck, a memory error detector'
    rules:
      - drop: ['=={int}== {Copyright (C)|Using Valgrind-|For lists of detected}{*}', '=={int}==']
        omits: the banner
    examples:
      - command: valgrind ./o
        captured: true
        input: |
          ==27764== Memcheck, a memory error detector
          ==27764== Copyright (C) 2002-2022, and GNU GPL'd, by Julian Seward et al.
          ==27764== Using Valgrind-3.19.0 and LibVEX; rerun with -h for copyright info
          ==27764== Command: ./o
          ==27764==
          ==27764== Invalid write of size 1
          ==27764==    at 0x109157: main (o.c:2)
          ==27764==  Address 0x4a40044 is 0 bytes after a block of size 4 alloc'd
          ==27764==    at 0x48417B4: malloc (in /usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so)
          ==27764==    by 0x10914A: main (o.c:2)
          ==27764==
          ==27764==
          ==27764== HEAP SUMMARY:
          ==27764==     in use at exit: 4 bytes in 1 blocks
          ==27764==   total heap usage: 1 allocs, 0 frees, 4 bytes allocated
          ==27764==
          ==27764== LEAK SUMMARY:
          ==27764==    definitely lost: 4 bytes in 1 blocks
          ==27764==    indirectly lost: 0 bytes in 0 blocks
          ==27764==      possibly lost: 0 bytes in 0 blocks
          ==27764==    still reachable: 0 bytes in 0 blocks
          ==27764==         suppressed: 0 bytes in 0 blocks
          ==27764== Rerun with --leak-check=full to see details of leaked memory
          ==27764==
          ==27764== For lists of detected and suppressed errors, rerun with: -s
          ==27764== ERROR SUMMARY: 1 errors from 1 contexts (suppressed: 0 from 0)
        keep: [Invalid write of size 1, 'main (o.c:2)', 'definitely lost: 4 bytes', 'ERROR SUMMARY: 1 errors']
        gone: Copyright

  - name: swift
    description: Folds the build steps and passing tests of SwiftPM and XCTest
    commands: [swift build, swift test]
    detect: ["^Test Case '{*}' {passed|started}{*}", '^Building for {debugging|production}...']
    rules:
      - drop: ['^[{int}/{int}] {Compiling|Emitting|Write|Linking} {*}', '^{Fetching|Fetched|Computing|Computed} {*}http{*}']
        spare: 1
        as: build step(s)
      - drop: "^Test Case '{*}' started{*}"
        then: "^Test Case '{*}' passed ({*}"
        as: passing test(s)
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
