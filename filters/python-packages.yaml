filters:
  - name: pip
    description: Folds downloads, build steps and dependencies that were already there
    commands: [pip install, pip3 install, pip download, pip wheel]
    detect: ['Requirement already satisfied: {*}', 'Successfully installed {*}', 'Collecting {word} (from {*})']
    unless: [-v, --verbose, --dry-run]
    opens: ['Collecting {word}', 'Collecting {word} (from {*})']
    closes: ['Successfully installed {*}', 'ERROR: No matching distribution found for {*}']
    rules:
      - group: 'Requirement already satisfied: {name=word} in {word} (from -{r|c} {word} (line {int})) ({version=word})'
        under: 'Requirement already satisfied: '
        to: '{name} {version}'
        omits: install paths and lines of requirement files
      - drop: 'Requirement already satisfied: {*} (from {*}'
        as: more requirement(s) already satisfied
      - group: 'Requirement already satisfied: {name=word} in {word} ({version=word})'
        under: 'Requirement already satisfied: '
        to: '{name} {version}'
        omits: install paths
      - drop: 'Installing collected packages: {*}'
        before: ['Successfully installed {*}', 'Attempting uninstall: {word}']
        as: line(s) on collecting, downloading and installing
      - drop:
          - 'Collecting {word}'
          - 'Collecting {word} (from {*})'
          - '{Downloading|Using cached} {word} ({num} {kB|MB|GB|bytes})'
          - '{Downloading|Using cached} {word}.{whl|metadata|gz}'
          - 'Obtaining dependency information for {word} from {word}'
          - '{[━╸╺ ]}{num}/{num} {*}'
          - "{Installing|Getting|Preparing|Building|Checking} {*}{ ... done|: started|: finished with status 'done'}"
          - 'Created wheel for {word} filename={*}'
          - 'Stored in directory: {word}'
          - '{Attempting uninstall:|Found existing installation:} {*}'
          - 'Uninstalling {word}:'
        spare: 1
        as: line(s) on collecting, downloading and installing
      - drop: ['[notice] A new release of pip {*}', '[notice] To update, run: {*}']
        omits: hints
    examples:
      - command: v/bin/pip install six python-dateutil
        captured: true
        input: |
          Looking in links: /home/dev/wheels
          Collecting six
            Downloading six-1.17.0-py2.py3-none-any.whl (11 kB)
          Collecting python-dateutil
            Downloading python_dateutil-4.0.0-py3-none-any.whl (92 kB)
               ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 92.9/92.9 kB 5.6 MB/s eta 0:00:00
          Collecting tzdata (from python-dateutil)
            Downloading tzdata-2026.6-py2.py3-none-any.whl (348 kB)
               ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 348.2/348.2 kB 16.3 MB/s eta 0:00:00
          Installing collected packages: tzdata, six, python-dateutil
          Successfully installed python-dateutil-4.0.0 six-1.17.0 tzdata-2026.6
        keep: Successfully installed python-dateutil-4.0.0 six-1.17.0 tzdata-2026.6
        gone: [Collecting six, Downloading]
      - command: v/bin/pip install python-dateutil
        captured: true
        input: |
          Looking in links: /home/dev/wheels
          Requirement already satisfied: python-dateutil in ./v/lib/python3.11/site-packages (4.0.0)
          Requirement already satisfied: tzdata in ./v/lib/python3.11/site-packages (from python-dateutil) (2026.6)
        keep: 'Requirement already satisfied: python-dateutil 4.0.0'
        gone: site-packages
      - command: "v/bin/pip install idna==3.7 'requests==2.20.0'"
        captured: true
        input: |
          Looking in links: /home/dev/wheels
          Collecting idna==3.7
            Downloading idna-3.7-py3-none-any.whl (66 kB)
               ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 66.8/66.8 kB 85.4 MB/s eta 0:00:00
          Collecting requests==2.20.0
            Downloading requests-2.20.0-py2.py3-none-any.whl (60 kB)
               ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 61.0/61.0 kB 77.5 MB/s eta 0:00:00
          Collecting chardet<3.1.0,>=3.0.2 (from requests==2.20.0)
            Downloading chardet-3.0.4-py2.py3-none-any.whl (133 kB)
               ━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━━ 133.4/133.4 kB 119.6 MB/s eta 0:00:00
          INFO: pip is looking at multiple versions of requests to determine which version is compatible with other requirements. This could take a while.
          ERROR: Cannot install idna==3.7 and requests==2.20.0 because these package versions have conflicting dependencies.

          The conflict is caused by:
              The user requested idna==3.7
              requests 2.20.0 depends on idna<2.8 and >=2.5

          To fix this you could try to:
          1. loosen the range of package versions you've specified
          2. remove package versions to allow pip attempt to solve the dependency conflict

          ERROR: ResolutionImpossible: for help visit https://pip.pypa.io/en/latest/topics/dependency-resolution/#dealing-with-dependency-conflicts
        keep: [Cannot install idna==3.7 and requests==2.20.0, requests 2.20.0 depends on idna<2.8, ResolutionImpossible]
        gone: Collecting idna

  - name: uv
    description: Folds downloads and lists packages on one line
    commands: [uv sync, uv add, uv pip, uv lock, uv remove]
    detect: ['^Resolved {int} package{s|} in {word}', '^Installed {int} package{s|} in {word}']
    unless: [-v, --verbose]
    rules:
      - drop: ['Downloading {word} ({num}{KiB|MiB|GiB})', '^ {Downloaded|Downloading} {word}']
        as: progress line(s)
      - group: '^ {sign=+|-|~} {name=word}=={version=word}'
        under: ' {sign} '
        to: '{name}=={version}'
        separator: ' '
    examples:
      - command: uv pip install -p u python-dateutil idna
        captured: true
        input: |
          Using Python 3.11.7 environment at: u
          Resolved 3 packages in 261ms
          Prepared 3 packages in 77ms
          Installed 3 packages in 26ms
           + idna==3.22
           + python-dateutil==4.0.0
           + tzdata==2026.6
        keep: [Installed 3 packages, + idna==3.22 python-dateutil==4.0.0 tzdata==2026.6]
        gone: + tzdata

  - name: poetry
    description: Lists installed packages on one line
    commands: [poetry install, poetry add, poetry update, poetry sync]
    detect: '^Package operations: {int} install{*}'
    rules:
      - drop: '{-|•} {Installing|Updating} {word} ({*}): {Pending...|Installing...|Downloading...}{*}'
        as: progress line(s)
      - group: '{-|•} {verb=Installing|Updating|Removing|Downgrading} {name=word} ({version=*})'
        under: '{verb} '
        to: '{name} ({version})'
    examples:
      - command: poetry install
        captured: true
        input: |
          Creating virtualenv till in /home/dev/po/.venv
          Updating dependencies
          Resolving dependencies...

          Package operations: 2 installs, 0 updates, 0 removals

            - Installing idna (3.22)
            - Installing six (1.17.0)

          Writing lock file
        keep: ['Installing idna (3.22), six (1.17.0)', Writing lock file]
      - command: poetry install
        captured: false
        input: |
          Package operations: 2 installs, 0 updates, 0 removals

            - Installing six (1.17.0)
            - Installing idna (3.10)
            - Installing lxml (5.3.0): Failed
        keep: ['Installing six (1.17.0), idna (3.10)', 'lxml (5.3.0): Failed']
        gone: '- Installing idna'

  - name: setuptools
    description: Folds the copying and packing of a package build
    commands: [build, python setup.py, python3 setup.py]
    detect: '^running {egg_info|bdist_wheel|build_py|build_ext|sdist}'
    unless: [-v, --verbose]
    rules:
      - drop:
          - 'running {egg_info|bdist_wheel|sdist|check|build|build_py|build_ext|install|install_lib}'
          - 'running {install_egg_info|install_scripts|editable_wheel|dist_info}'
          - '{copying|Copying} {word} {->|to} {word}'
          - '{creating|removing} {build/|dist/}{word}'
          - 'creating {word}.egg-info'
          - "adding '{word}'"
          - '{writing|reading} {*}.egg-info/{word}'
        spare: 1
        as: build step(s)
      - use: compiler-commands
    examples:
      - command: python -m build -w
        captured: true
        input: |
          * Building wheel...
          running bdist_wheel
          running build
          running build_py
          creating build/lib/till
          copying till/__init__.py -> build/lib/till
          copying till/a.py -> build/lib/till
          running egg_info
          writing till.egg-info/PKG-INFO
          writing dependency_links to till.egg-info/dependency_links.txt
          writing top-level names to till.egg-info/top_level.txt
          reading manifest file 'till.egg-info/SOURCES.txt'
          writing manifest file 'till.egg-info/SOURCES.txt'
          warning: build_py: byte-compiling is disabled, skipping.

          installing to build/bdist.linux-x86_64/wheel
          running install
          running install_lib
          creating build/bdist.linux-x86_64/wheel
          creating build/bdist.linux-x86_64/wheel/till
          copying build/lib/till/__init__.py -> build/bdist.linux-x86_64/wheel/./till
          copying build/lib/till/a.py -> build/bdist.linux-x86_64/wheel/./till
          warning: install_lib: byte-compiling is disabled, skipping.

          running install_egg_info
          Copying till.egg-info to build/bdist.linux-x86_64/wheel/./till-1.0-py3.11.egg-info
          running install_scripts
          creating build/bdist.linux-x86_64/wheel/till-1.0.dist-info/WHEEL
          creating '/home/dev/wheel/dist/.tmp-va31vql4/till-1.0-py3-none-any.whl' and adding 'build/bdist.linux-x86_64/wheel' to it
          adding 'till/__init__.py'
          adding 'till/a.py'
          adding 'till-1.0.dist-info/METADATA'
          adding 'till-1.0.dist-info/WHEEL'
          adding 'till-1.0.dist-info/top_level.txt'
          adding 'till-1.0.dist-info/RECORD'
          removing build/bdist.linux-x86_64/wheel
          Successfully built till-1.0-py3-none-any.whl
        keep: [Successfully built till-1.0-py3-none-any.whl, byte-compiling is disabled]
        gone: running build_py

  - name: conda
    description: Folds the solver's and linker's progress, for conda and mamba
    commands: [conda, mamba, micromamba]
    detect: ['^Solving environment: {*}', '^Transaction starting']
    unless: [-v, --verbose]
    rules:
      - drop:
          - '{Collecting package metadata|Solving environment|Preparing transaction|Verifying transaction}{*} done'
          - '{Linking|Unlinking} {word}-{word}-{word}'
          - '{*} {✔ Starting|⧖ Starting}'
          - '{*} ✔ Done ({num} sec)'
          - '{word} | {num} {KB|MB} | {*}%{*}'
        as: progress line(s)
    examples:
      - command: micromamba create -y -p /home/dev/env -c conda-forge zlib
        captured: true
        input: |
          Resolving Environment                                                                           ⧖ Starting
          Resolving Environment                                                                     ✔ Done (0.0 sec)


          ────────────────────────────────────────────────────────


          warning  libmamba Security Warning: This transaction includes executing package scripts (pre/post-link/unlink) if present. These scripts can contain arbitrary code. Please ensure you trust the package sources.

          Transaction starting
          Linking libzlib-1.3.2-h25fd6f3_3
          Linking zlib-1.3.2-h25fd6f3_3

          Transaction finished


          To activate this environment, use:

              micromamba activate /home/dev/env

          Or to execute a single command in this environment, use:

              micromamba run -p /home/dev/env mycommand
        keep: [Transaction finished, Security Warning]
        gone: Linking zlib

  - name: sphinx
    description: Folds the steps of a documentation build
    commands: [sphinx-build, sphinx]
    detect: '^Running Sphinx v{word}'
    unless: [-v, --verbose]
    rules:
      - drop:
          - '^{reading sources|writing output|copying images|highlighting module code}... [{_}{int}%] {word}'
          - '^{loading|making|pickling|checking|preparing|copying|generating|writing|dumping} {*}{... done|: done|...}'
          - '^{generating indices|writing additional pages}... {*} done'
          - '^looking for now-outdated files... none found'
          - '^Writing evaluated template result to {word}'
        as: build step(s)
    examples:
      - command: sphinx-build src out
        captured: true
        input: |
          Running Sphinx v9.0.4
          loading translations [en]... done
          making output directory... done
          building [mo]: targets for 0 po files that are out of date
          writing output...
          building [html]: targets for 1 source files that are out of date
          updating environment: [new config] 1 added, 0 changed, 0 removed
          reading sources... [100%] index

          looking for now-outdated files... none found
          pickling environment... done
          checking consistency... done
          preparing documents... done
          copying assets...
          copying static files...
          Writing evaluated template result to /home/dev/docs/out/_static/basic.css
          Writing evaluated template result to /home/dev/docs/out/_static/documentation_options.js
          Writing evaluated template result to /home/dev/docs/out/_static/language_data.js
          Writing evaluated template result to /home/dev/docs/out/_static/alabaster.css
          copying static files: done
          copying extra files...
          copying extra files: done
          copying assets: done
          writing output... [100%] index

          /home/dev/docs/src/index.rst:4: WARNING: undefined label: 'gone' [ref.ref]
          generating indices... genindex done
          writing additional pages... search done
          dumping search index in English (code: en)... done
          dumping object inventory... done
          build succeeded, 1 warning.

          The HTML pages are in out.
        keep: ["index.rst:4: WARNING: undefined label: 'gone'", 'build succeeded, 1 warning']
        gone: [pickling, basic.css]
