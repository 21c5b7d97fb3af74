# onepass-base-distilled, with rbert-base-distilled for its uncertain pairs.
model:
  class_path: cascade
  init_args:
    first:
      model: onepass
      model.encoder: sentence-transformers/all-mpnet-base-v2
      model.batch_size: 64
      model.lr: 8.0e-05
      model.head_lr: 0.001
      model.positive_weight: 2.0
      model.label_smoothing: 0.05
      model.average_epochs: 1.0
      trainer.max_epochs: 10
    second:
      model: rbert
      model.encoder: sentence-transformers/all-mpnet-base-v2
      model.blind: true
      model.namesakes: true
      model.pairs_per_sentence: 21
      model.batch_size: 64
      model.lr: 6.0e-05
      model.head_lr: 0.0002
      model.positive_weight: 2.0
      model.label_smoothing: 0.05
      model.average_epochs: 1.0
      data.model_labelled_per_epoch: 4000
      trainer.max_epochs: 4
data:
  class_path: ddi2013
  init_args:
    model_labelled: labelled/ddi2013.jsonl
