description: The default pipeline, and old results become stubs when the cache has expired anyway, or where a rewrite pays.
stages:
  rtk:      { engine: rtk,      inputs: [input], workers: 2 }
  caveman:  { engine: caveman,  inputs: [rtk], config: { cutFromTokens: 3000 } }
  headroom: { engine: headroom, inputs: [caveman] }
  dedup:    { engine: dedup,    inputs: [headroom] }
  age:      { engine: age,      inputs: [dedup] }
  ccr:      { engine: ccr,      inputs: [age] }
output: [ccr]
