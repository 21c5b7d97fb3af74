# The word-level models in 12 epochs, the effect of Gaussian noise, and the learning curve.
# benchmarks/vectors.sh trains the vectors.
data: ddi2013
seeds: [0, 1, 2]
recipes:
  - recipe: ddi2013/mcpcnn-gauss
    set: &short
      model.vectors:
        - vectors/all.bin
        - vectors/clinical.bin
        - vectors/pharmacology.bin
        - vectors/pubmed.bin
        - vectors/labels.bin
      model.head_lr: 5.0e-4
      model.constant_lr: false
      model.merge_lists: true
      model.pairs_per_sentence: 10
      model.positive_weight: 2.0
      model.label_smoothing: 0.05
      trainer.max_epochs: 12
  - {recipe: ddi2013/bilstm, set: {<<: *short, model.vectors: [vectors/all.bin], model.head_lr: 2.0e-3}}
  - {recipe: ddi2013/pcnn, set: {<<: *short, model.vectors: [vectors/all.bin]}}
  - {recipe: ddi2013/mccnn, set: *short}
  - {recipe: ddi2013/mcpcnn, set: *short}
  - {recipe: ddi2013/svm-pairs, seeds: [0]}
  - {recipe: ddi2013/mcpcnn-gauss, name: mcpcnn-noise-0, set: {<<: *short, model.noise: 0.0}}
  - {recipe: ddi2013/mcpcnn-gauss, name: mcpcnn-noise-0.2, set: {<<: *short, model.noise: 0.2}}
  - {recipe: ddi2013/mcpcnn-gauss, name: mcpcnn-noise-0.3, set: {<<: *short, model.noise: 0.3}}
  - {recipe: ddi2013/mcpcnn-gauss, name: mcpcnn-data-0.1, seeds: [0], set: {<<: *short, data.train_fraction: 0.1}}
  - {recipe: ddi2013/mcpcnn-gauss, name: mcpcnn-data-0.25, seeds: [0], set: {<<: *short, data.train_fraction: 0.25}}
  - {recipe: ddi2013/mcpcnn-gauss, name: mcpcnn-data-0.5, seeds: [0], set: {<<: *short, data.train_fraction: 0.5}}
