# Laid over warm_start.yaml when --init-from is not a run: that encoder is the teacher, and our states must match its own.
masking: {word_rate: 0.15}
losses: {phoneme: 1, word: 1, symbol: 0}
voice: {dimensions: null, weight: 100}
