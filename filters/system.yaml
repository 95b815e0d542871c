filters:
  - name: apt
    description: Folds fetching, unpacking and setting up
    commands: [apt, apt-get, dpkg -i]
    detect: ['^Reading package lists...{*}', '^Preparing to unpack {*}', '^Setting up {word} ({word}) ...']
    rules:
      - drop:
          - '{Reading package lists|Building dependency tree|Reading state information}...{ Done|}'
          - '{Get|Hit}:{int} {*}'
          - '(Reading database ...{*}'
          - 'Selecting previously unselected package {word}'
          - '{Preparing to unpack|Processing triggers for} {*} ...'
          - 'debconf: {delaying package configuration|unable to initialize frontend|falling back to frontend}{*}'
          - 'update-alternatives: using {*} in auto mode'
        as: progress line(s)
      - drop: 'Unpacking {*} ...'
        before: ['{Selecting previously|Preparing to unpack|Setting up} {*}']
        as: progress line(s)
      - drop: 'Setting up {word} ({word}) ...'
        spare: 1
        as: progress line(s)
      - fold: '^Suggested packages:'
        while: '^  {*}'
        as: line(s) of suggestions
    examples:
      - command: apt-get install -y --no-install-recommends iputils-ping
        captured: true
        input: |
          Reading package lists...
          Building dependency tree...
          Reading state information...
          The following NEW packages will be installed:
            iputils-ping
          0 upgraded, 1 newly installed, 0 to remove and 167 not upgraded.
          Need to get 47.2 kB of archives.
          After this operation, 124 kB of additional disk space will be used.
          Get:1 http://registry.example.com/debian bookworm/main amd64 iputils-ping amd64 3:20221126-1+deb12u1 [47.2 kB]
          debconf: delaying package configuration, since apt-utils is not installed
          Fetched 47.2 kB in 0s (1820 kB/s)
          Selecting previously unselected package iputils-ping.
          (Reading database ... 114635 files and directories currently installed.)
          Preparing to unpack .../iputils-ping_3%3a20221126-1+deb12u1_amd64.deb ...
          Unpacking iputils-ping (3:20221126-1+deb12u1) ...
          Setting up iputils-ping (3:20221126-1+deb12u1) ...
          Processing triggers for man-db (2.11.2-2) ...
        keep: [1 newly installed, Setting up iputils-ping]
        gone: ['Get:1', Unpacking]
      - command: apt-get install -y ripgrap
        captured: false
        input: |
          Reading package lists...
          E: Unable to locate package ripgrap
        keep: Unable to locate package ripgrap
        gone: Reading package

  - name: apk
    description: Lists installed packages on one line
    commands: apk add
    detect: '({int}/{int}) Installing {word} ({word})'
    rules:
      - group: '({int}/{int}) Installing {package=word} ({word})'
        under: 'Installing '
        to: '{package}'
        omits: versions
    examples:
      - command: apk add curl
        captured: false
        input: |
          (1/2) Installing libcurl (8.11.1-r0)
          (2/2) Installing curl (8.11.1-r0)
          OK: 12 MiB in 25 packages
        keep: ['Installing libcurl, curl', 'OK: 12 MiB']
        gone: 8.11.1

  - name: brew
    description: Folds downloads and hints
    commands: [brew install, brew upgrade, brew reinstall]
    detect: '^==> Pouring {word}'
    unless: [-v, --verbose, -d, --debug]
    rules:
      - drop: ['^==> {Downloading|Fetching|Pouring} {*}', '^Already downloaded: {*}', '^{[#]} {num}%']
        as: progress line(s)
      - drop: '^{Disable this behaviour by setting|Hide these hints with} {*}'
        omits: hints
    examples:
      - command: brew install jq
        captured: false
        input: |
          ==> Downloading https://registry.example.com/jq/manifests/1.7.1
          ==> Pouring jq--1.7.1.arm64_sonoma.bottle.tar.gz
          🍺  /opt/homebrew/Cellar/jq/1.7.1: 19 files, 1.3MB
        keep: Cellar/jq/1.7.1
        gone: Pouring

  - name: curl
    description: Drops the progress meter
    commands: curl
    detect: '% Total % Received % Xferd {*}'
    rules:
      - drop:
          - '% Total % Received % Xferd {*}'
          - 'Dload Upload Total Spent Left Speed'
          - '{int} {word} {int} {word} {int} {word} {word} {word} {[-:0123456789]} {[-:0123456789]} {[-:0123456789]} {num}{k|M|}'
          - '{{ [{int} bytes data]'
          - '} [{int} bytes data]'
        as: progress line(s)
    examples:
      - command: "curl --noproxy '*' -v -o got http://127.0.0.1:18473/nothing"
        captured: true
        input: |2
            % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current
                                           Dload  Upload   Total   Spent    Left  Speed
            0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0*   Trying 127.0.0.1:18473...
          * Connected to 127.0.0.1 (127.0.0.1) port 18473 (#0)
          > GET /nothing HTTP/1.1
          > Host: 127.0.0.1:18473
          > User-Agent: curl/7.88.1
          > Accept: */*
          >
          * HTTP 1.0, assume close after body
          < HTTP/1.0 404 File not found
          < Server: SimpleHTTP/0.6 Python/3.11.7
          < Date: Thu, 31 Dec 2026 22:56:19 GMT
          < Connection: close
          < Content-Type: text/html;charset=utf-8
          < Content-Length: 335
          <
          { [335 bytes data]
          100   335  100   335    0     0  64972      0 --:--:-- --:--:-- --:--:-- 67000
          * Closing connection 0
        keep: ['> GET /nothing', 404 File not found, Trying 127.0.0.1]
        gone: [Dload, bytes data]

  - name: wget
    description: Folds rows of progress dots
    commands: wget
    detect: '^HTTP request sent, awaiting response... {*}'
    rules:
      - drop: '{int}K {[. ]}{int}%{*}'
        spare: 1
        as: progress line(s)
    examples:
      - command: "wget --no-proxy -O got http://127.0.0.1:18473/big"
        captured: true
        input: |
          --2026-12-31 22:56:19--  http://127.0.0.1:18473/big
          Connecting to 127.0.0.1:18473... connected.
          HTTP request sent, awaiting response... 200 OK
          Length: 200000 (195K) [application/octet-stream]
          Saving to: ‘got’

               0K .......... .......... .......... .......... .......... 25%  189M 0s
              50K .......... .......... .......... .......... .......... 51%  236M 0s
             100K .......... .......... .......... .......... .......... 76%  234M 0s
             150K .......... .......... .......... .......... .....     100%  177M=0.001s

          2026-12-31 22:56:19 (206 MB/s) - ‘got’ saved [200000/200000]
        keep: [200 OK, 'saved [200000/200000]']
        gone: 25%

  - name: rsync
    description: Folds the progress under each file
    commands: rsync
    detect: '^sending incremental file list'
    rules:
      - drop: '{num}{K|M|G|} 100% {word}/s {word} (xf{*})'
        as: progress line(s)
    examples:
      - command: rsync -av --progress src/ copy/
        captured: true
        input: |
          sending incremental file list
          created directory copy
          ./
          a
                        0 100%    0.00kB/s    0:00:00 (xfr#1, to-chk=2/4)
          in/
          in/b
                        0 100%    0.00kB/s    0:00:00 (xfr#2, to-chk=0/4)

          sent 211 bytes  received 96 bytes  614.00 bytes/sec
          total size is 0  speedup is 0.00
        keep: [in/b, sent 211 bytes]
        gone: to-chk

  - name: strace
    description: Folds the calls with which a long trace sets up memory and looks for libraries
    commands: strace
    detect: '^execve("{*}) = 0'
    prefix: ['^[pid {int}] {line=*}', '^{int} {line=*}']
    rules:
      - drop:
          - '{mmap|brk}({*}) = 0x{hex}'
          - '{munmap|mprotect|rt_sigaction|rt_sigprocmask|arch_prctl|set_robust_list|rseq|prlimit64|close}({*}) = 0'
          - 'newfstatat({int}, "", {*}) = 0'
          - '{openat|newfstatat|statx|stat|access|readlink}({*}{/usr/lib/|/lib/python|/lib/x86_64-|/lib/aarch64-|/lib/glibc-|/lib/tls|/etc/ld.so.|/share/locale}{*}) = {int}'
          - '{openat|newfstatat|statx|stat|access|readlink}({*}{/usr/lib/|/lib/python|/lib/x86_64-|/lib/aarch64-|/lib/glibc-|/lib/tls|/etc/ld.so.|/share/locale}{*}) = -1 ENOENT (No such file or directory)'
        spare: 1
        as: call(s) on memory, signals, open files or the files of libraries
        each: true
        least: 8
    examples:
      - command: strace -e trace=file,brk wc notes.txt
        captured: true
        input: |
          execve("/usr/bin/wc", ["wc", "notes.txt"], 0x7ffd6ea11088 /* 50 vars */) = 0
          brk(NULL)                               = 0x55744bec1000
          access("/etc/ld.so.preload", R_OK)      = -1 ENOENT (No such file or directory)
          openat(AT_FDCWD, "/etc/ld.so.cache", O_RDONLY|O_CLOEXEC) = 3
          newfstatat(3, "", {st_mode=S_IFREG|0644, st_size=39131, ...}, AT_EMPTY_PATH) = 0
          openat(AT_FDCWD, "/lib/x86_64-linux-gnu/libc.so.6", O_RDONLY|O_CLOEXEC) = 3
          newfstatat(3, "", {st_mode=S_IFREG|0755, st_size=1926232, ...}, AT_EMPTY_PATH) = 0
          brk(NULL)                               = 0x55744bec1000
          brk(0x55744bee2000)                     = 0x55744bee2000
          newfstatat(AT_FDCWD, "notes.txt", 0x55744bec1338, 0) = -1 ENOENT (No such file or directory)
          openat(AT_FDCWD, "notes.txt", O_RDONLY) = -1 ENOENT (No such file or directory)
          wc: notes.txt: No such file or directory
          +++ exited with 1 +++
        keep: ['"notes.txt", O_RDONLY) = -1 ENOENT', exited with 1]
        gone: ld.so.cache

  - name: ping
    description: Folds replies, which the statistics sum up
    commands: [ping, ping6]
    detect: '^PING {word} ({*}'
    rules:
      - drop: '{int} bytes from {*} time={num} ms'
        before: ['', '--- {word} ping statistics ---']
        spare: 1
        as: reply line(s)
    examples:
      - command: ping -c 4 -i 0.2 127.0.0.1
        captured: true
        input: |
          PING 127.0.0.1 (127.0.0.1) 56(84) bytes of data.
          64 bytes from 127.0.0.1: icmp_seq=1 ttl=64 time=0.059 ms
          64 bytes from 127.0.0.1: icmp_seq=2 ttl=64 time=0.035 ms
          64 bytes from 127.0.0.1: icmp_seq=3 ttl=64 time=0.035 ms
          64 bytes from 127.0.0.1: icmp_seq=4 ttl=64 time=0.036 ms

          --- 127.0.0.1 ping statistics ---
          4 packets transmitted, 4 received, 0% packet loss, time 614ms
          rtt min/avg/max/mdev = 0.035/0.041/0.059/0.010 ms
        keep: [4 received, 0% packet loss, icmp_seq=4]
        gone: icmp_seq=2

  - name: stat
    description: Drops fractions of a second, at aggressive intensity
    commands: stat
    rules:
      - rewrite: '{which=Access|Modify|Change|Birth}: {day=word} {time=word}.{int} {zone=word}'
        to: '{which}: {day} {time} {zone}'
        omits: fractions of a second
        from: aggressive
    examples:
      - command: stat a.c b.c
        captured: true
        input: |2
            File: a.c
            Size: 7         	Blocks: 8          IO Block: 4096   regular file
          Device: 254,0	Inode: 10454018    Links: 1
          Access: (0644/-rw-r--r--)  Uid: (    0/    root)   Gid: (    0/    root)
          Access: 2026-12-31 22:56:16.272575533 +0000
          Modify: 2026-12-31 22:56:16.241995573 +0000
          Change: 2026-12-31 22:56:16.241995573 +0000
           Birth: 2026-12-31 22:56:16.241995573 +0000
        intensity: aggressive
        keep: 'Modify: 2026-12-31 22:56:16 +0000'
        gone: '241995573'

  - name: systemd
    description: Drops the catalogue text that `journalctl -x` repeats, and links to manuals
    commands: [journalctl, systemctl status]
    rules:
      - drop: ['░░', '{░░|--} {Defined-By|Support}: {*}', '{Docs: |}man:{word}']
        omits: help text
    examples:
      - command: journalctl -xeu till
        captured: false
        input: |
          Mar 02 10:15:04 host systemd[1]: till.service: Main process exited, code=exited, status=1/FAILURE
          ░░ Subject: Unit process exited
          ░░ Defined-By: systemd
          ░░ Support: https://example.com/support
        keep: status=1/FAILURE
        gone: Defined-By

  - name: bytes
    description: Leaves exact what is printed to show every byte
    commands: [xxd, od, hexdump, cat -A, cat -v, cat -e, cat -t, cat -et, git format-patch, git diff --binary]
    raw: true
    examples:
      - command: od -c notes.txt
        captured: false
        input: |
          0000000   a       b  \r  \n
        keep: 'a       b  \r'
