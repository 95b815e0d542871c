# `when:` picks a stage's blocks. All the others pass through that stage unchanged.
description: Cuts hard into big logs and MCP results, and lightly into everything else.
stages:
  big-logs:
    engine: rtk
    inputs: [input]
    when: { kind: [log], minBytes: 20000 }
    config: { intensity: aggressive }
  the-rest:
    engine: rtk
    inputs: [big-logs]
    when: { maxBytes: 19999 }
    config: { intensity: minimal }
  pages:
    engine: caveman
    inputs: [the-rest]
    when: { kind: [prose, html], role: [tool] }
    config: { level: full }
  mcp-rows:
    engine: headroom
    inputs: [pages]
    when: { tool: ["mcp__*"] }
    capacity: 16
    config: { sampleRows: 10 }
  ccr:
    engine: ccr
    inputs: [mcp-rows]
output: [ccr]
