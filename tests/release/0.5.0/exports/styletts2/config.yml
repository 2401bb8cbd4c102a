model_params:
  vocab_size: 178
  hidden_size: 8
  num_attention_heads: 2
  intermediate_size: 8
  num_hidden_layers: 2
  embedding_size: 8
  max_position_embeddings: 512
  type_vocab_size: 2
  num_hidden_groups: 1
  inner_group_num: 1
  hidden_act: gelu_new
  layer_norm_eps: 1.0e-12
