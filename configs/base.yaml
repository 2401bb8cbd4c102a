# StyleTTS2's size, for a GPU.
steps: 20000  # a small corpus gets fewer
model: {hidden: 768, heads: 12, ffn: 2048, layers: 12}
batch: {phonemes: 16384, word_candidates: 4096}
optimizer: {matrix_lr: 0.0013, lr: 0.001, word_head_lr: 0.003}
checkpoint: {every: 1000}
validation: {every: 1000, phonemes: 200000}
