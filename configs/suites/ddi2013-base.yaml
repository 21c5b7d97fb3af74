# DDI-2013 with base-size encoders, for a GPU. The first three rows are the teachers of ddi2013-distilled.
data: ddi2013
seeds: [0, 1, 2]
recipes:
  - ddi2013/rbert-base
  - {recipe: ddi2013/rbert-base, name: rbert-roberta, set: {model.encoder: FacebookAI/roberta-base, model.lr: 3.0e-5}}
  - {recipe: ddi2013/rbert-base, name: rbert-bert, set: {model.encoder: google-bert/bert-base-uncased}}
  - ddi2013/onepass-base
  - recipe: ddi2013/rbert-gauss
    name: rbert-gauss-base
    seeds: [0, 1]
    set: &shorter  # the head, filter and drug names of Molina et al. (2023), with fewer and larger steps
      model.encoder: sentence-transformers/all-mpnet-base-v2
      model.pairs_per_sentence: 21
      model.batch_size: 32
      model.lr: 4.0e-5
      model.head_lr: 2.0e-4
      model.train_embeddings: false
      trainer.max_epochs: 3
  - {recipe: ddi2013/rbert-gauss, name: rbert-noise-0-base, seeds: [0], set: {<<: *shorter, model.noise: 0.0}}
  - {recipe: ddi2013/rbert-blstm, name: rbert-blstm-base, seeds: [0], set: *shorter}
