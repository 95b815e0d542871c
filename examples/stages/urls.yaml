description: The default pipeline, after a Python stage that cuts long query strings off URLs.
stages:
  urls:
    engine: exec
    inputs: [input]
    when: { kind: [log, prose], minBytes: 200 }
    config: { command: [python3, trim_urls.py] }
  rtk:      { engine: rtk,      inputs: [urls] }
  caveman:  { engine: caveman,  inputs: [rtk] }
  headroom: { engine: headroom, inputs: [caveman] }
  dedup:    { engine: dedup,    inputs: [headroom] }
  ccr:      { engine: ccr,      inputs: [dedup] }
output: [ccr]
