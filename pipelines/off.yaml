description: Sends again what was sent before, and changes nothing new.
stages: {}
output: [input]
