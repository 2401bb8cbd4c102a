preset: tiny
steps: 6
minutes: null
seed: 0
model:
  hidden: 8
  heads: 2
  ffn: 8
  layers: 3
  embedding: 8
batch:
  phonemes: 1024
  join_rate: 0.1
  word_candidates: 512
  repeat_after: null
masking:
  word_rate: 0.15
  random_share: 0.1
  keep_share: 0.1
  stray_rate: 0.015
mix:
  temperature: 2.0
  weights: {}
losses:
  phoneme: 1.0
  word: 1.0
  symbol: 2.0
  idle_dimensions: 0
voice:
  model: null
  dimensions: 16
  weight: 16.0
optimizer:
  matrix_lr: 0.002
  lr: 0.002
  word_head_lr: 0.008
  weight_decay: 0.01
  warmup: 0.05
  decay: 0.4
  growth: 0.8
  clip: 1.0
  max_bad_steps: 20
checkpoint:
  every: 20
  minutes: 10.0
  keep: 3
validation:
  every: 20
  phonemes: 4000
log:
  every: 10
  trackers: []
hardware:
  precision: fp32
  strategy: ddp
  compile: auto
  micro_batch: null
