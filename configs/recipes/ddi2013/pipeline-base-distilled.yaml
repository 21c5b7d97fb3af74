# A tagger and a cascade, each part a LoRA adapter on mpnet that also learns from what benchmarks/label.sh writes.
model:
  class_path: pipeline
  init_args:
    entities:
      model: tagger
      model.encoder: sentence-transformers/all-mpnet-base-v2
      model.lora_rank: 8
      model.batch_size: 32
      model.head_lr: 0.001
      model.sentences_per_source: 4000
      model.swap_names: 0.3
      model.min_likelihood: 0.5
      model.type_odds:
        drug_n: 3.0
      data.model_labelled_per_epoch: 4000
      trainer.max_epochs: 6
    relations:
      model: cascade
      model.first:
        model: onepass
        model.encoder: sentence-transformers/all-mpnet-base-v2
        model.batch_size: 64
        model.head_lr: 0.0008
        model.positive_weight: 2.0
        model.label_smoothing: 0.05
        model.average_epochs: 1.0
        model.lora_rank: 16
        trainer.max_epochs: 10
      model.second:
        model: rbert
        model.encoder: sentence-transformers/all-mpnet-base-v2
        model.blind: true
        model.namesakes: true
        model.pairs_per_sentence: 21
        model.batch_size: 64
        model.head_lr: 0.0008
        model.positive_weight: 2.0
        model.label_smoothing: 0.05
        model.average_epochs: 1.0
        model.lora_rank: 8
        data.model_labelled_per_epoch: 4000
        trainer.max_epochs: 4
data:
  class_path: ddi2013
  init_args:
    model_labelled: labelled/ddi2013.jsonl
