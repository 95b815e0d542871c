# Rules that several tools share. Notes with the same words are counted together, whichever filter wrote them.
shapes:
  # Test lists that tick each pass.
  ticked-tests:
    - keep: ['✓ built in {*}', '✓ {int} modules transformed.']
    - drop: '^ {✓|✔|√} {*}'
      as: passing test(s)

  # Code excerpts that point at a line with `>`.
  pointed-excerpt:
    - section: '> {int} {[|│]}{*}'
      while: ['{int} {[|│]}{*}', '{[|│]} {[^]}', '> {int} {[|│]}{*}']
      rules:
        - drop: '{int} {[|│]}{*}'
          as: line(s) of surrounding source
    - drop: '{int} {[|│]}{*}'
      before: '> {int} {[|│]}{*}'
      as: line(s) of surrounding source

  # Within a code excerpt that underlines a line.
  underlined-excerpt:
    - keep: '{int}{_}{[|│]}{*}'
      then: '{[|│:·]} {[-^~_|/─┬]}{*}'
    - keep: '{int} | {[/|]} {*}'
    - drop: '{int}{_}{[|│]}{*}'
      as: line(s) of surrounding source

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
