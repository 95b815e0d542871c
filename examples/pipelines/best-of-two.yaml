# Two branches work on each block at the same time, and the smaller version goes on.
description: Filters and samples side by side, and sends whichever is smaller.
stages:
  filter: { engine: rtk,      inputs: [input], workers: 2, config: { intensity: aggressive } }
  sample: { engine: headroom, inputs: [input], config: { sampleRows: 20 } }
  dedup:  { engine: dedup,    inputs: [filter, sample] }
  ccr:    { engine: ccr,      inputs: [dedup] }
output: [ccr]
