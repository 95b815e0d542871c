description: Removes only colour, padding and repeats. With no ccr stage, nothing is cut and no hash is written.
stages:
  rtk:      { engine: rtk,      inputs: [input] }
  headroom: { engine: headroom, inputs: [rtk] }
  dedup:    { engine: dedup,    inputs: [headroom] }
output: [dedup]
