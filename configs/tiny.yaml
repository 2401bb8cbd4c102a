# For tests: a few seconds on a CPU.
steps: 40
model: {hidden: 64, heads: 2, ffn: 128, layers: 2}
batch: {phonemes: 1024, word_candidates: 512}
masking: {word_rate: 0.15}
losses: {phoneme: 1, word: 1}
voice: {dimensions: 16}
checkpoint: {every: 20}
validation: {every: 20, phonemes: 4000}
log: {every: 10}
