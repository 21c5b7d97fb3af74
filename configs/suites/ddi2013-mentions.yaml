# The taggers on the mentions of the relation test set, with types left out.
data: {class_path: ddi2013, init_args: {task: entities, typed: false}}
seeds: [0, 1, 2]
recipes:
  - recipe: ner/window-mlp
    set: &mentions {data: ddi2013, data.task: entities, data.typed: false}
  - {recipe: ner/window-dbn, set: *mentions}
  - {recipe: ner/window-sae, set: *mentions}
  - {recipe: ner/distance-lstm, set: *mentions}
  - {recipe: ner/tagger, seeds: [0], set: {<<: *mentions, model.type_odds: null, trainer.max_epochs: 4}}
