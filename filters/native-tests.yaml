filters:
  - name: ctest
    description: Folds passing tests
    commands: ctest
    detect: ['^Test project {*}', 'Start {int}: {word}']
    opens: '^Test project {*}'
    closes: '^{int}% tests passed, {*}'
    rules:
      - drop: '{int}/{int} Test #{int}: {*} Passed {num} sec'
        as: passing test(s)
        least: 10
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
    opens: '[==========] Running {int} test{*}'
    closes: '[==========] {int} test{*} ran.{*}'
    rules:
      - drop: '[ RUN ] {word}'
        then: '[ OK ] {word} ({int} ms)'
        as: passing test(s)
        least: 10
      - drop: '[----------] {int} test{s|} from {*}'
        omits: suite headings
    examples:
      - command: ./ring_test
        captured: true
        input: |
          Running main() from ./googletest/src/gtest_main.cc
          [==========] Running 2 tests from 1 test suite.
          [----------] Global test environment set-up.
          [----------] 2 tests from Ring
          [ RUN      ] Ring.Wraps
          [       OK ] Ring.Wraps (0 ms)
          [ RUN      ] Ring.Drains
          ring_test.cc:3: Failure
          Expected equality of these values:
            2
            3
          [  FAILED  ] Ring.Drains (0 ms)
          [----------] 2 tests from Ring (0 ms total)

          [----------] Global test environment tear-down
          [==========] 2 tests from 1 test suite ran. (0 ms total)
          [  PASSED  ] 1 test.
          [  FAILED  ] 1 test, listed below:
          [  FAILED  ] Ring.Drains

           1 FAILED TEST
        keep: ['ring_test.cc:3', '[  FAILED  ] Ring.Drains']
        gone: Ring.Wraps

  - name: sanitizer
    description: Folds AddressSanitizer's legend and the shadow bytes away from the fault
    detect: '^Shadow bytes around the buggy address:'
    opens: '^Shadow bytes around the buggy address:'
    closes: '^=={int}==ABORTING'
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

  - name: gdb
    description: Drops the banner and the notices of threads
    commands: gdb
    detect: '^GNU gdb {*}'
    rules:
      - fold: '^GNU gdb {*}'
        while:
          - ''
          - '^{Copyright (C)|License GPLv3+:|This is free software:|There is NO WARRANTY,|This GDB was configured} {*}'
          - '^{Type "show|Type "apropos|For bug reporting|Find the GDB manual|For help, type} {*}'
          - '<http{word}>.'
        omits: the banner
      - drop: ['[New Thread 0x{hex} (LWP {int})]', '[Thread 0x{hex} (LWP {int}) exited]']
        as: thread notice(s)
    examples:
      - command: gdb -ex run -ex bt -ex kill -ex quit ./o
        captured: true
        input: |
          GNU gdb (Debian 13.1-3) 13.1
          Copyright (C) 2023 Free Software Foundation, Inc.
          License GPLv3+: GNU GPL version 3 or later <http://gnu.org/licenses/gpl.html>
          This is free software: you are free to change and redistribute it.
          There is NO WARRANTY, to the extent permitted by law.
          Type "show copying" and "show warranty" for details.
          This GDB was configured as "x86_64-linux-gnu".
          Type "show configuration" for configuration details.
          For bug reporting instructions, please see:
          <https://www.gnu.org/software/gdb/bugs/>.
          Find the GDB manual and other documentation resources online at:
              <http://www.gnu.org/software/gdb/documentation/>.

          For help, type "help".
          Type "apropos word" to search for commands related to "word"...
          Reading symbols from ./o...
          Starting program: /home/dev/docs/o
          [Thread debugging using libthread_db enabled]
          Using host libthread_db library "/lib/x86_64-linux-gnu/libthread_db.so.1".

          Program received signal SIGSEGV, Segmentation fault.
          0x0000555555555139 in main () at o.c:1
          1	int main(){int*p=0;return *p;}
          #0  0x0000555555555139 in main () at o.c:1
          Kill the program being debugged? (y or n) [answered Y; input not from terminal]
          [Inferior 1 (process 17106) killed]
        keep: [SIGSEGV, 'main () at o.c:1']
        gone: NO WARRANTY
