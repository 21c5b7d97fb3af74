# Also learns from the model-labelled sentences that benchmarks/label.sh writes.
model:
  class_path: rbert
  init_args:
    encoder: sentence-transformers/all-mpnet-base-v2
    blind: true
    namesakes: true
    pairs_per_sentence: 21
    batch_size: 64
    lr: 6.0e-5
    head_lr: 2.0e-4
    positive_weight: 2.0
    label_smoothing: 0.05
    average_epochs: 1.0
data:
  class_path: ddi2013
  init_args: {model_labelled: labelled/ddi2013.jsonl, model_labelled_per_epoch: 4000}
trainer:
  max_epochs: 4
