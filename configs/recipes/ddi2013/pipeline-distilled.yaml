# A tagger and onepass, each a LoRA adapter on MiniLM that also learns from what benchmarks/label.sh writes.
model:
  class_path: pipeline
  init_args:
    entities:
      model: tagger
      model.encoder: sentence-transformers/all-MiniLM-L6-v2
      model.lora_rank: 16
      model.batch_size: 32
      model.head_lr: 0.002
      model.sentences_per_source: 6000
      model.swap_names: 0.3
      model.min_likelihood: 0.5
      model.type_odds:
        drug_n: 3.0
      data.model_labelled_per_epoch: 6000
      trainer.max_epochs: 12
    relations:
      model: onepass
      model.encoder: sentence-transformers/all-MiniLM-L6-v2
      model.batch_size: 64
      model.head_lr: 0.0015
      model.positive_weight: 2.0
      model.label_smoothing: 0.05
      model.average_epochs: 1.0
      model.lora_rank: 16
      trainer.max_epochs: 16
data:
  class_path: ddi2013
  init_args:
    model_labelled: labelled/ddi2013.jsonl
