description: Shortens tool results, and keeps what it cuts for retrieval.
stages:
  rtk:      { engine: rtk,      inputs: [input], workers: 2, config: { intensity: standard } }
  caveman:  { engine: caveman,  inputs: [rtk], config: { level: lite, cutFromTokens: 3000 } }
  headroom: { engine: headroom, inputs: [caveman], config: { sampleRows: 100 } }
  dedup:    { engine: dedup,    inputs: [headroom] }
  ccr:      { engine: ccr,      inputs: [dedup] }
output: [ccr]
