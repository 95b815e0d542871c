description: Removes only colour, padding and repeats. With no ccr stage, nothing is cut and no hash is written.
stages:
  rtk:      { engine: rtk,      inputs: [input], workers: 2 }
  headroom: { engine: headroom, inputs: [rtk] }
  dedup:    { engine: dedup,    inputs: [headroom] }
output: [dedup]
