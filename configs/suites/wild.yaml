# From raw text: DDI-2013, Indiana in vivo and in vitro, Boyce and TAC's partners. See docs/wild.md.
# benchmarks/ship.sh trains the parts of the shipped checkpoints, and takes 0.3.0's checkpoints from git.
data: wild
recipes:
  - wild/ddi-base
  - wild/ddi-small
  - checkpoint: runs/0.3.0/ddi-small
    name: ddi-small-0.3.0
    note: &seen It has seen some of the test text, with model labels, in Boyce's labels and Indiana's abstracts.
  - {checkpoint: runs/0.3.0/ddi-base, name: ddi-base-0.3.0, note: *seen}
  - wild/joint
  - wild/pipeline-rbert
  - wild/pipeline-bilstm
  - wild/pipeline-svm-pairs
  - set: {model: two-names}
