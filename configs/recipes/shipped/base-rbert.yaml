# The second model of ddi-base's cascade, and the teacher of both shipped checkpoints' onepass.
model:
  class_path: rbert
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    lora_rank: 8
    blind: true
    namesakes: true
    pairs_per_sentence: 15
    batch_size: 32
    head_lr: 6.0e-4
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 0.5
data: ddi2013
trainer:
  max_epochs: 3
