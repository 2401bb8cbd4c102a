# For a CPU. An export widens it to a published voice's size.
steps: 5000  # a small corpus gets fewer
model: {hidden: 256, heads: 4, ffn: 768, layers: 6}
batch: {phonemes: 1024, word_candidates: 1024}
optimizer: {matrix_lr: 0.005, lr: 0.004, word_head_lr: 0.008}
checkpoint: {every: 500}
validation: {every: 500, phonemes: 50000}
