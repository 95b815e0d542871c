# Rules that several tools share. Notes with the same words are counted together, whichever filter wrote them.
shapes:
  # Test lists that tick each pass.
  ticked-tests:
    - keep: ['✓ built in {*}', '✓ {int} modules transformed.', '✓ {Compiled|Generating|Linting|Collecting} {*}']
    # A test may print a tick of its own, so the note counts lines, and the runner's summary counts tests.
    - drop: '^ {✓|✔|√} {*}'
      as: line(s) ticked as passing
      least: 10

  # Within a code excerpt, the lines that nothing points at.
  underlined-excerpt:
    - keep: '{int}{_}{[|│]}{*}'
      then: '{[|│:·]} {[-^~_|/─┬]}{*}'
    - drop: '{int}{_}{[|│]}{*}'
      omits: surrounding source

  # Compiler command lines. The last of a run stays, since a message that follows is about it.
  compiler-commands:
    - drop:
        - '{cc|gcc|g++|c++|clang|clang++|ccache|gfortran|nvcc}{*} -c {*}'
        - '/usr/bin/{cc|gcc|g++|c++|clang|clang++} {*} -c {*}'
        - '{x86_64|aarch64|arm}-{word} {*} -c {*}'
        - 'libtool: {compile|link}: {*}'
        - '/bin/{bash|sh} {word} {*}--mode={compile|link} {*}'
        - 'mv -f {word}.Tpo {word}'
      spare: 1
      as: compiler command(s)

  # What CMake's generators print for each step.
  cmake-steps:
    - drop:
        - '[{_}{int}%] {Building|Linking|Generating|Built target} {*}'
        - '[{int}/{int}] {Building|Linking|Generating|Compiling} {*}'
        - '{Scanning|Consolidate compiler generated} dependencies of target {word}'
      spare: 1
      as: build step(s)

  # The line of source that a linter quotes under a finding, with only an underline beneath it.
  echoed-source:
    - section: '^{word}:{int}:{*}'
      until: ['', '^Found {int} {*}', '^={*}', '^Traceback {*}']
      rules:
        - drop: '^ {*}'
          then: '{[~^]}'
          omits: quoted source

  # One warning of gcc's or clang's at many places. One that has notes under it stays.
  compiler-warnings:
    - gather: '^{file=word}:{line=int}:{column=int}: warning: {message=*}'
      then: '{int} |{*}'
      while: ['{int} |{*}', '|{*}', '+++ |{*}']
      unless: '^{word} note: {*}'
      until: '{word} {Entering|Leaving} directory {*}'
      heading:
        - '^{word} In {function|member function|constructor} {*}:'
        - '^{word} At top level:'
        - '^In file included from {word}'
        - '^ from {word}'
      under: '{message}'
      to: '{file}:{line}:{column}'
      as: warning
      least: 4

  # The overloads in system headers that a C++ compiler tried, each with the reason why it did not fit.
  system-candidates:
    - drop: '^/usr/{include|lib}/{word} note: candidate{*}'
      while: ['{int} |{*}', '|{*}', '^{word} note:   {*}']
      as: candidate(s) in system headers
      least: 3
    - drop: ['^In file included from {word}', '^ from {word}']
      before: '^/usr/{include|lib}/{word} note: candidate{*}'
      omits: includes that lead to candidates

  javac-warnings:
    - gather: '^{file=word}.java:{line=int}: warning: {message=*}'
      then: ['{*}', '{[^]}']
      unless: '^ {*}'
      under: '{message}'
      to: '{file}.java:{line}'
      as: warning
      least: 4

  sass-warnings:
    - gather: '^{DEPRECATION WARNING|Deprecation Warning}{message=*}'
      while:
        - ''
        - '^{More info|Recommendation:|Suggestion|Use |color.}{*}'
        - '^ {╷|╵|,|''}'
        - '{[0123456789 ]}{[│|]}{*}'
        - '{[│|]}{*}'
        - '^    {file=word} {line=int}:{column=int} {*}'
      under: '{message}'
      to: '{file} {line}:{column}'
      as: warning
      least: 4

  # In a test runner's trace, the frames of Node and of installed packages. The frame that raised always stays.
  node-frames:
    - fold: 'at {*}'
      while: ['at {*}(node:{word})', 'at {async |}node:{word}', 'at {*}node_modules/{word}']
      as: frame(s) in Node or node_modules
      each: true
      least: 2
