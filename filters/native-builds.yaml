filters:
  - name: make
    description: Folds compiler commands and the comings and goings of sub-makes
    commands: [make, gmake]
    detect: ['^make[{int}]: {*}', '^make: {*}', '^gcc {*} -c {*}', '^cc {*} -c {*}', '^g++ {*} -c {*}']
    unless: [-n, --dry-run, --just-print, --recon, -t, -v, --verbose, -d, --debug, --trace, V=1, VERBOSE=1, MAKEFLAGS=1]
    rules:
      - use: compiler-warnings
      - use: system-candidates
      # Paths in a message are relative to the directory last entered, so only a directory with no message goes.
      - drop: '{g|}make{*}: Entering directory {*}'
        then: '{g|}make{*}: Leaving directory {*}'
        as: idle sub-make(s)
      - drop: '{g|}make{*}: Entering directory {*}'
        then: ['{g|}make{*}: Nothing to be done for {*}', '{g|}make{*}: Leaving directory {*}']
        as: idle sub-make(s)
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
    commands: ./configure
    detect: '^checking {for|whether} {*}... {*}'
    rules:
      - drop: '^checking {*}... {(cached) |}yes'
        as: check(s) that said yes
      - drop: '^config.status: {creating|executing} {*}'
        spare: 1
        as: build step(s)
    examples:
      - command: ./configure
        captured: true
        input: |
          checking whether the compiler supports GNU C... yes
          checking whether gcc accepts -g... yes
          checking for gcc option to enable C11 features... none needed
          checking for stdio.h... yes
          checking for stdlib.h... yes
          checking for string.h... yes
          checking for inttypes.h... yes
          checking for stdint.h... yes
          checking for strings.h... yes
          checking for sys/stat.h... yes
          checking for sys/types.h... yes
          checking for unistd.h... yes
          checking for gone.h... no
          configure: error: gone.h is required
        keep: [gone.h... no, gone.h is required]
        gone: stdio.h

  - name: gcc
    description: Drops standing notes of GCC and Clang, and at aggressive intensity the chains of includes
    commands: [gcc, g++, cc, c++, clang, clang++]
    detect: '^In file included from {word}'
    rules:
      - use: compiler-warnings
      - use: system-candidates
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
      - command: gcc -Wall -c a.c
        captured: true
        input: |
          a.c: In function 'f0':
          a.c:3:7: warning: unused variable 'spare' [-Wunused-variable]
              3 |   int spare;
                |       ^~~~~
          a.c: In function 'f1':
          a.c:7:7: warning: unused variable 'spare' [-Wunused-variable]
              7 |   int spare;
                |       ^~~~~
          a.c: In function 'f2':
          a.c:11:7: warning: unused variable 'spare' [-Wunused-variable]
             11 |   int spare;
                |       ^~~~~
          a.c: In function 'f3':
          a.c:15:7: warning: unused variable 'spare' [-Wunused-variable]
             15 |   int spare;
                |       ^~~~~
          a.c: In function 'f4':
          a.c:19:7: warning: unused variable 'spare' [-Wunused-variable]
             19 |   int spare;
                |       ^~~~~
          a.c: In function 'g':
          a.c:22:22: error: 'y' undeclared (first use in this function)
             22 | int g(void) { return y; }
                |                      ^
          a.c:22:22: note: each undeclared identifier is reported only once for each function it appears in
          a.c:22:25: warning: control reaches end of non-void function [-Wreturn-type]
             22 | int g(void) { return y; }
                |                         ^
        keep: ["a.c:3:7: warning: unused", "the same warning 4 more times, at a.c:7:7, a.c:11:7, a.c:15:7, a.c:19:7", "In function 'g'", "'y' undeclared"]
        gone: ["In function 'f2'", "   11 |"]
      - command: g++ -c t.cpp
        captured: true
        input: |
          In file included from /usr/include/c++/12/algorithm:61,
                           from t.cpp:1:
          /usr/include/c++/12/bits/stl_algo.h: In instantiation of 'void std::__sort(_RandomAccessIterator, _RandomAccessIterator, _Compare) [with _RandomAccessIterator = _List_iterator<int>; _Compare = __gnu_cxx::__ops::_Iter_less_iter]':
          /usr/include/c++/12/bits/stl_algo.h:4820:18:   required from 'void std::sort(_RAIter, _RAIter) [with _RAIter = _List_iterator<int>]'
          t.cpp:3:41:   required from here
          /usr/include/c++/12/bits/stl_algo.h:1938:50: error: no match for 'operator-' (operand types are 'std::_List_iterator<int>' and 'std::_List_iterator<int>')
           1938 |                                 std::__lg(__last - __first) * 2,
                |                                           ~~~~~~~^~~~~~~~~
          In file included from /usr/include/c++/12/bits/stl_algobase.h:67,
                           from /usr/include/c++/12/algorithm:60:
          /usr/include/c++/12/bits/stl_iterator.h:621:5: note: candidate: 'template<class _IteratorL, class _IteratorR> constexpr decltype ((__y.base() - __x.base())) std::operator-(const reverse_iterator<_Iterator>&, const reverse_iterator<_IteratorR>&)'
            621 |     operator-(const reverse_iterator<_IteratorL>& __x,
                |     ^~~~~~~~
          /usr/include/c++/12/bits/stl_iterator.h:621:5: note:   template argument deduction/substitution failed:
          /usr/include/c++/12/bits/stl_algo.h:1938:50: note:   'std::_List_iterator<int>' is not derived from 'const std::reverse_iterator<_Iterator>'
           1938 |                                 std::__lg(__last - __first) * 2,
                |                                           ~~~~~~~^~~~~~~~~
          /usr/include/c++/12/bits/stl_iterator.h:1778:5: note: candidate: 'template<class _IteratorL, class _IteratorR> constexpr decltype ((__x.base() - __y.base())) std::operator-(const move_iterator<_IteratorL>&, const move_iterator<_IteratorR>&)'
           1778 |     operator-(const move_iterator<_IteratorL>& __x,
                |     ^~~~~~~~
          /usr/include/c++/12/bits/stl_iterator.h:1778:5: note:   template argument deduction/substitution failed:
          /usr/include/c++/12/bits/stl_algo.h:1938:50: note:   'std::_List_iterator<int>' is not derived from 'const std::move_iterator<_IteratorL>'
           1938 |                                 std::__lg(__last - __first) * 2,
                |                                           ~~~~~~~^~~~~~~~~
        keep: ["t.cpp:3:41:   required from here", "error: no match for 'operator-'", "2 candidates in system headers"]
        gone: ["is not derived from"]

  - name: cmake
    description: Folds compiler probes, successful checks and build steps, under Make or Ninja
    commands: [cmake, ninja, meson compile]
    detect:
      - '-- {Detecting|Configuring|Performing Test} {*}'
      - '[{_}{int}%] {Building|Built} {*}'
      - '[{int}/{int}] {Building|Compiling} {*}'
    unless: [-v, --verbose, -n, --log-level, --debug-output, --trace, VERBOSE=1]
    rules:
      - use: compiler-warnings
      - use: system-candidates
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
