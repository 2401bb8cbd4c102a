# Laid over the preset by --init-from: all layers from the start, and rates that don't wreck trained weights.
optimizer: {matrix_lr: 0.0002, lr: 0.0005, growth: 0}
