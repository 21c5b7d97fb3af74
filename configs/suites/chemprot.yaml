# Typed, directed relations: from a chemical to a gene.
data: chemprot
recipes:
  - chemprot/onepass
  - chemprot/rbert
  - chemprot/onepass-base
