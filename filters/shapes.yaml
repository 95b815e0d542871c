# Rules that several tools share. Notes with the same words are counted together, whichever filter wrote them.
shapes:
  # Test lists that tick each pass.
  ticked-tests:
    - keep: ['✓ built in {*}', '✓ {int} modules transformed.', '✓ {Compiled|Generating|Linting|Collecting} {*}']
    - drop: '^ {✓|✔|√} {*}'
      as: passing test(s)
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
