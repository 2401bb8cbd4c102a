# The settings that the GPU recipes read, for an export without --tts-config. Sizes are those of the published voices.
both:
  save_freq: 1
  log_interval: 10
  device: cuda
  max_len: 200
  first_stage_path: first_stage.pth
  F0_path: Utils/JDC/bst.t7
  ASR_config: Utils/ASR/config.yml
  ASR_path: Utils/ASR/epoch_00080.pth
  data_params: {min_length: 50}
  preprocess_params:
    sr: 24000
    spect_params: {n_fft: 2048, win_length: 1200, hop_length: 300}
  model_params:
    n_token: 178
    dim_in: 64
    hidden_dim: 512
    max_conv_dim: 512
    n_layer: 3
    n_mels: 80
    max_dur: 50
    style_dim: 128
    dropout: 0.2
    slm: {model: microsoft/wavlm-base-plus, sr: 16000, hidden: 768, nlayers: 13, initial_channel: 64}
    diffusion:
      embedding_mask_proba: 0.1
      transformer: {num_layers: 3, num_heads: 8, head_features: 64, multiplier: 2}
      dist: {sigma_data: 0.2, estimate_sigma_data: true, mean: -3.0, std: 1.0}
  loss_params: {
    lambda_mel: 5.0, lambda_gen: 1.0, lambda_slm: 1.0, lambda_mono: 1.0, lambda_s2s: 1.0, lambda_F0: 1.0,
    lambda_norm: 1.0, lambda_dur: 1.0, lambda_ce: 20.0,
  }
  optimizer_params: {lr: 0.0001, bert_lr: 0.00001, ft_lr: 0.0001}
  slmadv_params: {min_len: 400, max_len: 500, batch_percentage: 0.5, iter: 10, thresh: 5, scale: 0.01, sig: 1.5}

styletts2:
  epochs: 50
  model_params: {multispeaker: true}
  loss_params: {lambda_sty: 1.0, lambda_diff: 1.0, joint_epoch: 30}

# Kokoro has no style diffusion, so its recipe never starts that.
kokoro:
  epochs: 10
  epochs_1st: 10
  epochs_2nd: 10
  model_params: {multispeaker: false}
  loss_params: {lambda_sty: 0.0, lambda_diff: 0.0, TMA_epoch: 0, diff_epoch: 999, joint_epoch: 3}
  slmadv_params: {min_len: 100}

decoders:
  hifigan: &decoder
    type: hifigan
    upsample_rates: [10, 5, 3, 2]
    upsample_kernel_sizes: [20, 10, 6, 4]
    upsample_initial_channel: 512
    resblock_kernel_sizes: [3, 7, 11]
    resblock_dilation_sizes: [[1, 3, 5], [1, 3, 5], [1, 3, 5]]
  istftnet:
    <<: *decoder
    type: istftnet
    upsample_rates: [10, 6]
    upsample_kernel_sizes: [20, 12]
    gen_istft_n_fft: 20
    gen_istft_hop_size: 5
